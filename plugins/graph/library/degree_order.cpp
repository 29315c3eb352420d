// A counting sort, in which each thread counts a range of the vertices.
#include "ksweep/graph/degree_order.hpp"

#include <omp.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace ksweep::graph {

bool is_skewed(const Graph& graph) {
  constexpr unsigned sample = 64;
  const auto targets = graph.neighbour_array();
  for (unsigned i = 0; i < sample && !targets.empty(); ++i) {
    const EdgeIndex degree = graph.degree(targets[targets.size() * i / sample]);
    if (degree > 16 + 2 * targets.size() / graph.vertex_count()) return true;
  }
  return false;
}

Array<Vertex> places_by_degree(const Graph& graph) {
  const size_t count = graph.vertex_count();
  const size_t degrees = graph.max_degree() + size_t{1};
  // The counters take no more memory than the places.
  const size_t parts =
      std::clamp<size_t>(count / std::max<size_t>(degrees, 1 << 16), 1, omp_get_max_threads());
  std::vector<Vertex> next(parts * degrees, 0);
  const auto for_each_vertex = [&](auto visit) {
#pragma omp parallel for if (parts > 1)
    for (size_t part = 0; part < parts; ++part) {
      const size_t end = count * (part + 1) / parts;
      for (Vertex v = count * part / parts; v < end; ++v) {
        visit(v, next[part * degrees + graph.degree(v)]);
      }
    }
  };
  for_each_vertex([](Vertex /*v*/, Vertex& counter) { ++counter; });
  Vertex place = 0;
  for (size_t degree = degrees; degree-- > 0;) {
    for (size_t part = 0; part < parts; ++part)
      place += std::exchange(next[part * degrees + degree], place);
  }
  Array<Vertex> places(count);
  for_each_vertex([&](Vertex v, Vertex& counter) { places[v] = counter++; });
  return places;
}

}  // namespace ksweep::graph
