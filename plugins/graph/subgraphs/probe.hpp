// Chooses among plans for the CPU's search. gpu_warp_probe.cuh does the same for the GPU's.
#pragma once

#include <vector>

#include "search.hpp"

namespace ksweep::graph::subgraphs {

// The plan that random paths through this graph show to be cheapest. The plans are tried in order,
// until that has cost a part of what the best so far would take `runs` times on one thread.
Plan cheapest_plan(const std::vector<Plan>& plans, const SearchGraph& graph, double runs);

}  // namespace ksweep::graph::subgraphs
