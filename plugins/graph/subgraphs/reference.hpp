// The counts that the variants are checked against. They share only pattern.hpp with them.
#pragma once

#include <compare>
#include <cstdint>
#include <ksweep/graph/graph.hpp>

#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

// Sums may wrap. A count that can be stored still comes out exactly.
__extension__ using Residue = unsigned __int128;

// A pattern in which some vertices must have images of lower number than the root's.
struct RootedPattern {
  Pattern pattern;
  unsigned root = 0;
  Mask before_root = 0;

  auto operator<=>(const RootedPattern&) const = default;
};

// The root comes after all vertices that a symmetry can take it to, where that saves work. Of the
// one-to-one maps, that leaves one in 1 + size_of(before_root).
RootedPattern with_root(const Pattern& pattern);

// The maps of the pattern's vertices that take each edge to an edge; vertices may share an image.
// It is fast for a graph that is numbered by falling degree.
Residue count_homomorphisms(const Graph& graph, const RootedPattern& rooted);

// By listing each one.
std::uint64_t count_induced_copies(const Graph& graph, const Pattern& pattern);

// The largest number if the count is larger still.
std::uint64_t reference_count(const Graph& graph, const Pattern& pattern, bool is_induced);

// What each of a pattern's vertices and edges has at least.
struct Density {
  unsigned degree, triangles;

  auto operator<=>(const Density&) const = default;
};
Density least_density(const Pattern& pattern);
// Without most of the edges that no copy of so dense a pattern can use. It has as many copies, but
// may have more induced ones, unless `triangles` is 0.
Graph pruned(Graph graph, Density least);

}  // namespace ksweep::graph::subgraphs
