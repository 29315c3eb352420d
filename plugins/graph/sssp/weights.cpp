#include "weights.hpp"

#include <cmath>
#include <span>

namespace ksweep::graph::sssp {
namespace {

// Of those above 0, or else 0. A mean would follow one huge weight that marks a closed road.
Weight median(WeightSample sample) {
  const std::span positive(sample.begin(), std::ranges::remove(sample, 0).begin());
  if (positive.empty()) return 0;
  const auto middle = positive.begin() + std::ssize(positive) / 2;
  std::ranges::nth_element(positive, middle);
  return *middle;
}

}  // namespace

// A road network is about twice the root of its vertices across.
bool is_worth_narrowing(const WeightSample& sample, Vertex vertex_count) {
  return std::ranges::all_of(sample, narrows_exactly) &&
         median(sample) * 2 * std::sqrt(vertex_count) < too_long;
}

WeightScale scale_of(const WeightSample& sample, Weight lightest) {
  if (std::isinf(lightest)) return {};
  return {lightest, std::max(median(sample), lightest)};
}

}  // namespace ksweep::graph::sssp
