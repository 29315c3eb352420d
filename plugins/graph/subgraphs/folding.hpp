// Counting the maps of a pattern that take edges to edges, but need not keep vertices apart.
// Without that need, a pattern's tails and triangles fold into weights, and no map is listed.
#pragma once

#include <ksweep/graph/csr.hpp>
#include <optional>
#include <vector>

#include "motif.hpp"
#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

// A leaf, or else the tip of a triangle.
std::optional<unsigned> next_to_fold(const Pattern& pattern);
// The vertices of the cycle that remains, in order.
std::vector<unsigned> cycle_through(const Pattern& rest, unsigned start);

// Whether one vertex or one cycle remains.
bool can_fold(Pattern pattern);

// No connected pattern of `size` vertices has more maps than the star (Sidorenko, 1994).
double most_maps(const Csr& graph, unsigned size);

// A closed walk is a row of loops from its earliest vertex, and may start at any step of the first.
// loops[n] counts those of n steps that pass only later vertices.
template <class Number>
KSWEEP_HOST_DEVICE Number closed_walks_from(const Number* loops, unsigned length) {
  Number rows[most_vertices + 1] = {1};
  for (unsigned steps = 2; steps <= length; ++steps) {
    for (unsigned last = 2; last <= steps; ++last) rows[steps] += rows[steps - last] * loops[last];
  }
  Number sum = 0;
  for (unsigned first = 2; first <= length; ++first)
    sum += first * loops[first] * rows[length - first];
  return sum;
}

}  // namespace ksweep::graph::subgraphs
