// The check: mark a vertex's heavier neighbours, and count the marks in their own lists (Chiba and
// Nishizeki, 1985). It finds a triangle at its lightest vertex, and in the input's numbering.
#include "ksweep/graph/reference.hpp"

#include <vector>

#include "triangles.hpp"

namespace ksweep::graph::triangles {
namespace {

std::uint64_t count_by_marking(const Graph& graph) {
  const Graph heavier = heavier_neighbours(graph);
  std::uint64_t count = 0;
#pragma omp parallel reduction(+ : count)
  {
    std::vector<std::uint8_t> marked(graph.vertex_count(), 0);
#pragma omp for schedule(dynamic, 64)
    for (Vertex u = 0; u < graph.vertex_count(); ++u) {
      for (const Vertex v : heavier.neighbours(u)) marked[v] = 1;
      for (const Vertex v : heavier.neighbours(u)) {
        for (const Vertex w : heavier.neighbours(v)) count += marked[w];
      }
      for (const Vertex v : heavier.neighbours(u)) marked[v] = 0;
    }
  }
  return count;
}

}  // namespace

void Problem::check(Check& check) const {
  check_counts(check, graph, "triangles", {{"count", count.host[0]}},
               [&] { return std::vector{count_by_marking(graph)}; });
}

}  // namespace ksweep::graph::triangles
