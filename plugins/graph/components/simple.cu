// Components, the plain way: a lock-free union of the two ends of every edge.
//
// A team takes a vertex, and its x lanes share the list.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/scratch.hpp>
#include <ksweep/graph/team.cuh>
#include <ksweep/graph/union_find.hpp>

#include "components.hpp"

namespace ksweep::graph::components {
namespace {

__global__ void make_sets(Vertex count, CachedUnionFind sets) {
  for (const Vertex v : grid_stride(count)) sets.make_set(v);
}

__global__ void unite_edges(Csr graph, CachedUnionFind sets) {
  const Team team;
  for (const Vertex v : team.grid_tasks(graph.vertex_count)) {
    const VertexList list = graph.neighbours(v);
    for (const Vertex i : team.share(list.size)) {
      if (list[i] > v) break;  // an edge is left to its larger end
      sets.unite(v, list[i]);
    }
  }
}

__global__ void label_by_root(Vertex count, CachedUnionFind sets, Vertex* labels) {
  for (const Vertex v : grid_stride(count)) labels[v] = sets.find(v);
}

class Simple {
 public:
  Simple(Problem& problem, Run& run)
      : graph_(upload_graph(run, problem.graph)), parents_(run.shared<Scratch<Vertex>>()) {
    parents_.reserve(graph_.vertex_count);
  }

  void operator()(Problem& problem, Run& run) const {
    const CachedUnionFind sets(parents_.data());
    run.launch(make_sets, graph_.vertex_count, sets);
    run.launch(unite_edges, graph_, sets);
    run.launch(label_by_root, graph_.vertex_count, sets, problem.labels);
  }

 private:
  Csr graph_;
  Scratch<Vertex>& parents_;
};

}  // namespace

void add_simple(Kernel<Problem>& kernel) {
  kernel.gpu<Simple>("simple",
                     {.help = "union-find over every edge", .async = true, .block = {8, 32}});
}

}  // namespace ksweep::graph::components
