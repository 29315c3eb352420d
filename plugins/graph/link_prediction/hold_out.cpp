#include <algorithm>

#include "link_prediction.hpp"

namespace ksweep::graph::link_prediction {

// Each edge draws a number, and the lowest go. No two draw the same, since the mixing is
// one-to-one.
Graph hold_out(const Graph& graph, EdgeIndex count, std::uint64_t seed) {
  const auto draw = [&](Vertex v, Vertex w) {
    return random_bits(random_bits(seed, 0), std::uint64_t{std::min(v, w)} << 32 | std::max(v, w));
  };
  Array<std::uint64_t> draws;
  draws.reserve(graph.edge_count());
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    for (const Vertex w : graph.neighbours(v)) {
      if (v < w) draws.push_back(draw(v, w));
    }
  }
  std::ranges::nth_element(draws, draws.begin() + (count - 1));
  const std::uint64_t last_removed = draws[count - 1];

  Array<EdgeIndex> offsets = {0};
  Array<Vertex> kept;
  offsets.reserve(graph.vertex_count() + size_t{1});
  kept.reserve(2 * (graph.edge_count() - count));
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    for (const Vertex w : graph.neighbours(v)) {
      if (draw(v, w) > last_removed) kept.push_back(w);
    }
    offsets.push_back(kept.size());
  }
  return {std::move(offsets), std::move(kept)};
}

}  // namespace ksweep::graph::link_prediction
