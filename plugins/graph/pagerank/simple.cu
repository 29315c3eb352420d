// PageRank, the plain way: each vertex pulls the shares of its in-neighbours, in double precision.
//
// A team takes a vertex, and its x lanes share the list.
#include <ksweep/graph/device_steps.cuh>

#include "power.cuh"

namespace ksweep::graph::pagerank {
namespace {

struct PlainArcs {
  Csr outgoing, incoming;
  double* sums;

  __device__ static Vertex place(Vertex v) { return v; }
  __device__ Vertex out_degree(Vertex v) const { return outgoing.degree(v); }
  __device__ double gathered(Vertex v) const { return sums[v]; }

  __device__ static void begin() {}

  __device__ void gather(const double* shares) const {
    const Team team;
    for (const Vertex v : team.grid_tasks(incoming.vertex_count)) {
      const VertexList list = incoming.neighbours(v);
      double sum = 0;
      for (const Vertex i : team.share(list.size)) sum += shares[list[i]];
      sum = team.sum(sum);
      if (team.is_leader()) sums[v] = sum;
    }
  }
};

struct PlainLists {
  DeviceCsr turned;  // only of a directed graph
  DeviceArray<double> sums;

  PlainLists(Run& run, const Csr& graph, bool is_directed)
      : turned(is_directed ? transposed(run, graph) : DeviceCsr{}), sums(graph.vertex_count) {}
};

class Simple {
 public:
  Simple(Problem& problem, Run& run)
      : rule_(run, problem.graph), memory_(run.shared<IterationMemory>(rule_.vertex_count)) {
    const Csr graph = upload_graph(run, problem.graph);
    const auto& lists = run.shared<PlainLists>(run, graph, problem.graph.is_directed());
    arcs_ = {graph, problem.graph.is_directed() ? lists.turned.view() : graph, lists.sums.data()};
  }

  void operator()(Problem& problem, Run& run) const {
    run.launch({.cooperative = true}, iterate<double, PlainArcs>,
               memory_.start<double>(rule_, problem, run), arcs_);
  }

 private:
  Rule rule_;
  const IterationMemory& memory_;
  PlainArcs arcs_{};
};

}  // namespace

void add_simple(Kernel<Problem>& kernel) {
  kernel.gpu<Simple>("simple", {.help = "a team a vertex", .async = true, .block = {16, 32}});
}

}  // namespace ksweep::graph::pagerank
