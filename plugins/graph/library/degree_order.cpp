// A counting sort.
#include "ksweep/graph/degree_order.hpp"

#include <numeric>
#include <vector>

namespace ksweep::graph {

Array<Vertex> places_by_degree(const Graph& graph) {
  const Vertex most = graph.max_degree();
  std::vector<Vertex> next(most + size_t{1}, 0);
  for (Vertex v = 0; v < graph.vertex_count(); ++v) ++next[most - graph.degree(v)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Vertex{0});
  Array<Vertex> places(graph.vertex_count());
  for (Vertex v = 0; v < graph.vertex_count(); ++v) places[v] = next[most - graph.degree(v)]++;
  return places;
}

}  // namespace ksweep::graph
