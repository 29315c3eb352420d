#include "verify/tolerance.hpp"

#include <algorithm>

#include "verify/elements.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_looked_at = 4096;

// Rounding errors follow the size of the terms, also where these cancel, so a small element is
// given the room of a typical one. That is measured by the lower quartile of the distinct sizes,
// since a mean would let one outlier, or a common "infinity" such as FLT_MAX, loosen all the rest.
double scale_of(const GuardedArray& answer) {
  std::vector<double> sizes;
  const std::size_t looks = std::min<std::size_t>(answer.count, most_looked_at);
  for (std::size_t i = 0; i < looks; ++i) {
    // Evenly spaced looks could all land in one column of a matrix.
    const std::size_t index = looks == answer.count ? i : scramble(0, i) % answer.count;
    const double size = std::abs(number_at(answer.type(), answer.host, index));
    if (size > 0 && std::isfinite(size)) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  std::ranges::sort(sizes);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  // For a normal distribution these are 1 and 2.5 standard deviations. Sums of 16-bit reals are
  // kept in wider ones, so their errors grow less with the number of terms.
  const double factor = answer.element_bytes == 2 ? 3 : 8;
  return std::min(factor * sizes[(sizes.size() - 1) / 4], sizes.back());
}

}  // namespace

ErrorBound bound_for(const GuardedArray& output) {
  const Element type = output.type();
  if (!type.is_real()) return {};
  if ((output.flags & KSWEEP_ARRAY_HAS_TOLERANCE) != 0) return {output.relative, output.absolute};
  return {detail::usual_tolerance(type), 0, scale_of(guarded(output.answer))};
}

}  // namespace ksweep
