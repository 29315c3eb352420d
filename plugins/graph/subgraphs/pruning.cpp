// For the reference: most of a graph with hubs cannot be part of a dense pattern, yet a count of
// homomorphisms would walk all its wedges.
#include <algorithm>
#include <vector>

#include "reference.hpp"

namespace ksweep::graph::subgraphs {
namespace {

bool has_common_neighbours(const Graph& graph, Vertex a, Vertex b, unsigned wanted) {
  if (graph.degree(a) > graph.degree(b)) std::swap(a, b);
  for (const Vertex other : graph.neighbours(a)) {
    if (wanted == 0) break;
    wanted -= std::ranges::binary_search(graph.neighbours(b), other) ? 1 : 0;
  }
  return wanted == 0;
}

Graph prune_once(const Graph& graph, Density least) {
  std::vector<Edge> kept;
#pragma omp parallel
  {
    std::vector<Edge> own;
#pragma omp for schedule(dynamic, 64) nowait
    for (Vertex a = 0; a < graph.vertex_count(); ++a) {
      if (graph.degree(a) < least.degree) continue;
      for (const Vertex b : graph.neighbours(a)) {
        if (b > a) break;
        if (graph.degree(b) >= least.degree && has_common_neighbours(graph, a, b, least.triangles))
          own.push_back({a, b});
      }
    }
#pragma omp critical
    kept.insert(kept.end(), own.begin(), own.end());
  }
  return Graph::from_edges(graph.vertex_count(), kept);
}

}  // namespace

Density least_density(const Pattern& pattern) {
  Density least{most_vertices, most_vertices};
  for (unsigned a = 0; a < pattern.size; ++a) {
    least.degree = std::min(least.degree, size_of(pattern.neighbours[a]));
    for (unsigned b = 0; b < a; ++b) {
      if (!pattern.has_edge(a, b)) continue;
      const unsigned triangles = size_of(pattern.neighbours[a] & pattern.neighbours[b]);
      least.triangles = std::min(least.triangles, triangles);
    }
  }
  return least;
}

Graph pruned(Graph graph, Density least) {
  if (least.degree < 2) return graph;
  for (;;) {
    const EdgeIndex before = graph.edge_count();
    graph = prune_once(graph, least);
    if (before - graph.edge_count() <= before / 16) return graph;
  }
}

}  // namespace ksweep::graph::subgraphs
