// A graph of a few vertices, whose copies are sought in a large one.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ksweep::graph::subgraphs {

inline constexpr unsigned most_vertices = 7;

using Mask = unsigned;  // a set of a pattern's vertices
using Order = std::array<std::uint8_t, most_vertices>;

constexpr Mask only(unsigned v) { return 1U << v; }
constexpr Mask all_below(unsigned v) { return only(v) - 1; }
constexpr bool holds(Mask set, unsigned v) { return (set >> v & 1) != 0; }
constexpr unsigned size_of(Mask set) { return std::popcount(set); }
constexpr unsigned first_of(Mask set) { return std::countr_zero(set); }
constexpr unsigned last_of(Mask set) { return std::bit_width(set) - 1; }

struct Pattern {
  unsigned size = 0;
  std::array<Mask, most_vertices> neighbours{};

  Mask vertices() const { return all_below(size); }
  bool has_edge(unsigned a, unsigned b) const { return holds(neighbours[a], b); }
  void add_edge(unsigned a, unsigned b) {
    neighbours[a] |= only(b);
    neighbours[b] |= only(a);
  }
  // Takes away its edges.
  void isolate(unsigned v) {
    neighbours[v] = 0;
    for (Mask& around : neighbours) around &= ~only(v);
  }
  unsigned edge_count() const;
  bool is_clique() const { return edge_count() == size * (size - 1) / 2; }
  // The vertices of `within` that paths inside it join to `start`.
  Mask component(unsigned start, Mask within) const;
  bool is_connected() const { return component(0, vertices()) == vertices(); }

  // `count` vertices that are all next to each other, and together touch every edge.
  std::optional<Mask> covering_clique(unsigned count) const;

  // Vertex i of the result is order[i].
  Pattern reordered(const Order& order) const;
  Pattern without(unsigned vertex) const;
  // The same for all patterns that differ only in their numbering.
  Pattern canonical() const;
  std::vector<Order> automorphisms() const;

  auto operator<=>(const Pattern&) const = default;
};

// Every order of `size` vertices.
std::vector<Order> all_orders(unsigned size);

struct LabelledPattern {
  Pattern pattern;
  std::vector<std::string> labels;  // what the user calls each vertex
};

// From a name, a list of edges, or a file's path. Fails unless it is connected and small enough.
LabelledPattern read_pattern(const std::string& text);

}  // namespace ksweep::graph::subgraphs
