// The reference for large induced patterns: plain backtracking, which meets each copy several
// times. How many times is found by looking for the pattern in itself.
#include <algorithm>
#include <vector>

#include "reference.hpp"

namespace ksweep::graph::subgraphs {
namespace {

// Each vertex has as many edges as can be to those before it.
Pattern in_tight_order(const Pattern& pattern) {
  Order order{};
  Mask placed = 0;
  const auto ties = [&](unsigned v) {
    if (holds(placed, v)) return 0U;
    return 8 * size_of(pattern.neighbours[v] & placed) + size_of(pattern.neighbours[v]);
  };
  for (unsigned i = 0; i < pattern.size; ++i) {
    for (unsigned v = 0; v < pattern.size; ++v) {
      if (ties(v) > ties(order[i])) order[i] = v;
    }
    placed |= only(order[i]);
  }
  return pattern.reordered(order);
}

class Backtracker {
 public:
  Backtracker(const Graph& graph, const Pattern& pattern)
      : graph_(graph), pattern_(pattern), touched_(graph.vertex_count(), 0) {}

  std::uint64_t count_with(unsigned v, Vertex image) {
    images_[v] = image;
    flip(v);
    const std::uint64_t count = count_from(v + 1);
    flip(v);
    return count;
  }

 private:
  static constexpr Mask taken = only(most_vertices);

  void flip(unsigned v) {
    touched_[images_[v]] ^= taken;
    for (const Vertex other : graph_.neighbours(images_[v])) touched_[other] ^= only(v);
  }

  std::uint64_t count_from(unsigned v) {
    const Mask earlier = pattern_.neighbours[v] & all_below(v);
    Vertex parent = images_[first_of(earlier)];
    Vertex least = 0;
    for (unsigned u = 0; u < v; ++u) {
      if (holds(earlier, u) && graph_.degree(images_[u]) < graph_.degree(parent)) {
        parent = images_[u];
      }
      // Twins can always trade images, so theirs may as well rise.
      if ((pattern_.neighbours[u] & ~only(v)) == (pattern_.neighbours[v] & ~only(u))) {
        least = images_[u];
      }
    }
    std::uint64_t count = 0;
    for (const Vertex image : graph_.neighbours(parent)) {
      if (image < least || touched_[image] != earlier) continue;
      count += v + 1 == pattern_.size ? 1 : count_with(v, image);
    }
    return count;
  }

  const Graph& graph_;
  Pattern pattern_;
  std::vector<std::uint8_t> touched_;  // for each vertex: the images next to it, and `taken`
  std::array<Vertex, most_vertices> images_{};
};

std::uint64_t count_maps(const Graph& graph, const Pattern& pattern) {
  std::uint64_t count = 0;
#pragma omp parallel reduction(+ : count)
  {
    Backtracker backtracker(graph, pattern);
#pragma omp for schedule(dynamic)
    for (Vertex root = 0; root < graph.vertex_count(); ++root) {
      count += backtracker.count_with(0, root);
    }
  }
  return count;
}

}  // namespace

std::uint64_t count_induced_copies(const Graph& graph, const Pattern& pattern) {
  std::vector<Edge> edges;
  for (unsigned a = 0; a < pattern.size; ++a) {
    for (unsigned b = 0; b < a; ++b) {
      if (pattern.has_edge(a, b)) edges.push_back({a, b});
    }
  }
  const Pattern ordered = in_tight_order(pattern);
  return count_maps(graph, ordered) / count_maps(Graph::from_edges(pattern.size, edges), ordered);
}

}  // namespace ksweep::graph::subgraphs
