// Degree orientation (Chiba and Nishizeki, 1985). The vertices are numbered anew by falling degree,
// and each keeps only its earlier neighbours. Every clique is then found once, from its last
// vertex, and no list is longer than the square root of twice the edge count.
#pragma once

#include <ksweep/sdk/run.hpp>

#include "ksweep/graph/csr.hpp"

namespace ksweep::graph {

// For a variant's constructor. The lists are sorted and on the trial's device; they are built
// there, once for all the problem's trials.
Csr earlier_neighbours(Run& run, const Graph& graph);

// The same, with the other half of each list too.
struct SplitLists {
  Csr earlier, later;
};
SplitLists split_neighbours(Run& run, const Graph& graph);

}  // namespace ksweep::graph
