#include "random_part.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace ksweep::graph {

Graph random_part(const Graph& whole, std::uint64_t seed) {
  constexpr double most_arcs = 1 << 19;
  const Vertex count = whole.vertex_count();
  const auto arcs = static_cast<double>(whole.neighbour_array().size());
  const double share = std::min(0.5, std::sqrt(most_arcs / (arcs + 1)));
  std::vector<Vertex> kept(count);
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::shuffle(kept, std::mt19937_64(seed));
  kept.resize(static_cast<Vertex>(std::ceil(share * count)));
  std::vector<Vertex> number(count, max_vertex_count);
  for (Vertex v = 0; v < kept.size(); ++v) number[kept[v]] = v;

  const bool is_weighted = !whole.weight_array().empty();
  Array<EdgeIndex> offsets = {0};
  Array<Vertex> neighbours;
  Array<Weight> weights;
  std::vector<std::pair<Vertex, Weight>> list;
  for (const Vertex old : kept) {
    list.clear();
    for (Vertex i = 0; i < whole.degree(old); ++i) {
      const Vertex target = number[whole.neighbours(old)[i]];
      if (target != max_vertex_count)
        list.emplace_back(target, is_weighted ? whole.weights(old)[i] : 1);
    }
    std::ranges::sort(list);
    for (const auto& [target, weight] : list) {
      neighbours.push_back(target);
      if (is_weighted) weights.push_back(weight);
    }
    offsets.push_back(neighbours.size());
  }
  return {std::move(offsets), std::move(neighbours), std::move(weights), whole.is_directed()};
}

}  // namespace ksweep::graph
