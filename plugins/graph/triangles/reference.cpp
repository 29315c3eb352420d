// The check: mark a vertex's heavier neighbours, and count the marks in the lists of its lighter
// ones (Chiba and Nishizeki, 1985). So it finds a triangle at its middle vertex.
#include "ksweep/graph/reference.hpp"

#include <algorithm>
#include <vector>

#include "triangles.hpp"

namespace ksweep::graph::triangles {
namespace {

// Each vertex's heavier neighbours by their ranks, the heaviest first. The few marks that are read
// most then lie together.
struct HeavierRanks {
  Array<Vertex> rank;  // 0 for the heaviest
  Graph heavier;
  Array<Vertex> ranks;

  explicit HeavierRanks(const Graph& graph)
      : rank(graph.vertex_count()),
        heavier(heavier_neighbours(graph)),
        ranks(heavier.edge_count()) {
    std::vector<std::vector<Vertex>> of_degree(graph.max_degree() + size_t{1});
    for (Vertex v = 0; v < graph.vertex_count(); ++v) of_degree[graph.degree(v)].push_back(v);
    Vertex next = graph.vertex_count();
    for (const std::vector<Vertex>& equals : of_degree) {
      for (const Vertex v : equals) rank[v] = --next;
    }
#pragma omp parallel for schedule(dynamic, 256)
    for (Vertex v = 0; v < graph.vertex_count(); ++v) {
      std::ranges::transform(heavier.neighbours(v), of(v).begin(),
                             [&](Vertex other) { return rank[other]; });
      std::ranges::sort(of(v));
    }
  }

  std::span<Vertex> of(Vertex v) {
    return {ranks.data() + heavier.offset_array()[v], heavier.degree(v)};
  }
};

std::uint64_t count_by_marking(const Graph& graph) {
  constexpr size_t ahead = 4;
  HeavierRanks lists(graph);
  std::uint64_t count = 0;
#pragma omp parallel reduction(+ : count)
  {
    std::vector<std::uint8_t> marked(graph.vertex_count(), 0);
    std::vector<const Vertex*> lighter;
#pragma omp for schedule(dynamic, 64)
    for (Vertex v = 0; v < graph.vertex_count(); ++v) {
      const Vertex own = lists.rank[v];
      lighter.clear();
      for (const Vertex u : graph.neighbours(v)) {
        if (lists.rank[u] > own) lighter.push_back(lists.of(u).data());
      }
      for (const Vertex w : lists.of(v)) marked[w] = 1;
      for (size_t i = 0; i < lighter.size(); ++i) {
        __builtin_prefetch(lighter[std::min(i + ahead, lighter.size() - 1)]);
        for (const Vertex* w = lighter[i]; *w != own; ++w) count += marked[*w];
      }
      for (const Vertex w : lists.of(v)) marked[w] = 0;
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
