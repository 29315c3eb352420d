#include "weights.hpp"

#include <algorithm>
#include <cmath>
#include <ksweep/sdk/setup.hpp>
#include <limits>
#include <vector>

namespace ksweep::graph::sssp {
namespace {

// The median of a sample. A mean would follow one huge weight that marks a closed road.
Weight typical_weight(std::span<const Weight> weights, Weight fallback) {
  std::vector<Weight> sample;
  for (unsigned i = 0; i < 1024; ++i) {
    const Weight weight = weights[random_bits(0, i) % weights.size()];
    if (weight > 0) sample.push_back(weight);
  }
  std::ranges::sort(sample);
  return sample.empty() ? fallback : sample[sample.size() / 2];
}

}  // namespace

WeightSummary summarize_weights(const Graph& graph) {
  bool are_whole = true;
  Weight lightest = std::numeric_limits<Weight>::infinity();
  Weight longest_path = 0;  // a path leaves each vertex at most once
#pragma omp parallel for schedule(dynamic, 1024) reduction(&& : are_whole) \
    reduction(min : lightest) reduction(+ : longest_path) if (graph.vertex_count() > 1 << 14)
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    if (graph.degree(v) == 0) continue;
    Weight heaviest = 0;
    for (const Weight weight : graph.weights(v)) {
      are_whole = are_whole && weight == std::floor(weight);
      heaviest = std::max(heaviest, weight);
      if (weight > 0) lightest = std::min(lightest, weight);
    }
    longest_path += heaviest;
  }
  if (longest_path == 0) return {};
  return {are_whole, are_whole && longest_path < UINT32_MAX, lightest,
          typical_weight(graph.weight_array(), lightest)};
}

}  // namespace ksweep::graph::sssp
