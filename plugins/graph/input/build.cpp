#include <algorithm>
#include <numeric>

#include "ksweep/graph/errors.hpp"
#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

Graph Graph::from_edges(Vertex vertex_count, const std::vector<Edge>& edges) {
  Array<EdgeIndex> starts(size_t{vertex_count} + 1, 0);
  for (const auto [from, to] : edges) {
    if (std::max(from, to) >= vertex_count) throw InputError("an edge ends past the last vertex");
    if (from != to) ++starts[from], ++starts[to];
  }
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  Array<Vertex> lists(starts.back());
  for (const auto [from, to] : edges) {
    if (from != to) lists[--starts[from]] = to, lists[--starts[to]] = from;
  }
#pragma omp parallel for schedule(dynamic, 256)
  for (Vertex v = 0; v < vertex_count; ++v) {
    std::sort(lists.data() + starts[v], lists.data() + starts[v + 1]);
  }
  Array<EdgeIndex> offsets(starts.size(), 0);
  for (Vertex v = 0; v < vertex_count; ++v) {
    EdgeIndex end = offsets[v];
    for (EdgeIndex i = starts[v]; i < starts[v + 1]; ++i) {
      if (end == offsets[v] || lists[end - 1] != lists[i]) lists[end++] = lists[i];
    }
    offsets[v + 1] = end;
  }
  lists.resize(offsets.back());
  return {std::move(offsets), std::move(lists)};
}

}  // namespace ksweep::graph
