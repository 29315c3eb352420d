// Fresh input for graph kernels.
#pragma once

#include <cstdint>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

// The subgraph on a random half of the vertices, or on fewer if that would keep over half a million
// arcs, numbered in a random order.
Graph random_part(const Graph& whole, std::uint64_t seed);

}  // namespace ksweep::graph
