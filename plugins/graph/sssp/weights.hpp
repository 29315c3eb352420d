// What the variants need to know of a graph's weights, whatever the source.
#pragma once

#include <ksweep/graph/graph.hpp>

namespace ksweep::graph::sssp {

struct WeightSummary {
  bool are_whole = true;
  // Whole, and so small that no path without a cycle comes to 2^32 - 1, even with one more arc.
  bool fit_32_bits = true;
  Weight lightest = 1, typical = 1;  // of those above 0
};

WeightSummary summarize_weights(const Graph& graph);

}  // namespace ksweep::graph::sssp
