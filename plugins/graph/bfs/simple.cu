// Top-down search (see top_down.cuh) all the way.
#include <ksweep/graph/device_graph.hpp>

#include "top_down.cuh"

namespace ksweep::graph::bfs {
namespace {

__global__ void __launch_bounds__(1024)
    search_all_levels(Csr graph, FrontierQueue::View queue, Vertex source, Visit* visits) {
  search_top_down(Team(), graph, queue, source, visits, [](Vertex /*depth*/) { return true; });
}

class Simple {
 public:
  Simple(Problem& problem, Run& run)
      : starts_(problem.starts(run)),
        graph_(upload_graph(run, problem.graph)),
        queue_(run.shared<FrontierQueue>(graph_)) {}

  void operator()(Problem& problem, Run& run) const {
    for (const Start& start : starts_) {
      run.launch({.cooperative = true}, search_all_levels, graph_, queue_.view(), start.source,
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
