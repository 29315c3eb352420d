// Counting the maps of a pattern that take edges to edges, but need not keep vertices apart.
// Without that need, a pattern's tails and triangles fold into weights, and no map is listed.
#pragma once

#include "passes.hpp"
#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

// Whether one vertex or one cycle remains.
bool can_fold(Pattern pattern);

// No connected pattern of `size` vertices has more maps than the star (Sidorenko, 1994).
double most_maps(const Csr& graph, unsigned size);

// For a pattern that can fold, if most_maps() is below 2^127.
Wide count_maps_by_folding(const Scene& scene, const Pattern& pattern);

}  // namespace ksweep::graph::subgraphs
