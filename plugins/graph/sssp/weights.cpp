#include "weights.hpp"

#include <cmath>
#include <span>

namespace ksweep::graph::sssp {

WeightScale::WeightScale(WeightSample sample, Vertex vertex_count) {
  const std::span positive(sample.begin(), std::ranges::remove(sample, 0).begin());
  if (positive.empty()) return;
  // A mean would follow one huge weight that marks a closed road.
  const auto middle = positive.begin() + std::ssize(positive) / 2;
  std::ranges::nth_element(positive, middle);
  typical = *middle;
  const bool are_whole = std::ranges::all_of(positive, narrows_exactly);
  // The graph's lightest weights may lie far below the sample's.
  resolution = std::max(std::ranges::min(positive) / 64, are_whole ? 1 : 0x1p-1074);
  // A road network is about twice the root of its vertices across.
  may_narrow = are_whole && typical * 2 * std::sqrt(vertex_count) < too_long;
}

}  // namespace ksweep::graph::sssp
