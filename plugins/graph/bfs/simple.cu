// Top-down search: each level follows every arc out of the one before, and the first to arrive at a
// vertex becomes its parent. The x lanes of a team share a piece of a list.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/frontier.cuh>

#include "bfs.hpp"

namespace ksweep::graph::bfs {
namespace {

__global__ void __launch_bounds__(1024)
    search_top_down(Csr graph, FrontierQueue::View queue, Vertex source, Visit* visits) {
  for (const std::size_t v : grid_stride(graph.vertex_count)) {
    visits[v] = v == source ? Visit{source, 0} : Visit{none, none};
  }
  Frontier frontier(graph, queue);
  if (thread_in_grid() == 0) frontier.push(source);
  frontier.spread([=](Vertex parent, Vertex v) {
    if (visits[v].parent != none || atomicCAS(&visits[v].parent, none, parent) != none)
      return false;
    visits[v].depth = visits[parent].depth + 1;
    return true;
  });
}

class Simple {
 public:
  Simple(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        graph_(upload_graph(run, problem.graph)),
        queue_(run.shared<FrontierQueue>(graph_)) {}

  void operator()(Problem& problem, Run& run) const {
    for (const Start& start : starts_) {
      run.launch({.cooperative = true}, search_top_down, graph_, queue_.view(), start.source,
                 run.data(problem.visits) + start.offset);
    }
  }

 private:
  std::vector<Start> starts_;
  Csr graph_;
  const FrontierQueue& queue_;
};

}  // namespace

void add_simple(Kernel<Problem>& kernel) {
  kernel.gpu<Simple>(
      "simple", {.help = "top-down, in one cooperative launch", .async = true, .block = {32, 16}});
}

}  // namespace ksweep::graph::bfs
