#include "verify/alteration.hpp"

#include <algorithm>

#include "verify/elements.hpp"

namespace ksweep {
namespace {

// Fewer integers are likely to be sizes.
constexpr std::size_t fewest_nudged_integers = 32;

template <class Change>
void change_numbers(const GuardedArray& input, Change change) {
  const Element type = input.type();
  const double largest =
      type.is_real() ? HUGE_VAL : std::ldexp(1, std::min(8 * type.bytes, 53U) - 1);
#pragma omp parallel for if (input.count > 1 << 16)
  for (std::size_t i = 0; i < input.count; ++i) {
    const double old = number_at(type, input.host, i);
    if (!(std::abs(old) < largest)) continue;
    const double value = std::clamp(change(old), -largest, largest - 1);
    store_element(type, input.host, i,
                  type.is_real() ? detail::encode_real(type, value)
                                 : static_cast<Bits>(static_cast<std::int64_t>(value)));
  }
}

// Equal values stay equal, and signs, zeros and order stay too, since a reference may count on any
// of these. It is no mere factor, which a kernel that normalises would not notice.
void nudge_reals(const GuardedArray& input) {
  change_numbers(input, [](double value) { return value * (0.7 + 0.2 / (1 + std::abs(value))); });
}

// Repeating a neighbour keeps indices in range, and offsets in order and their ends in place.
void repeat_neighbours(const GuardedArray& input) {
  if (input.count < fewest_nudged_integers) return;
  const std::size_t bytes = input.element_bytes;
  for (std::size_t i = 1; i + 1 < input.count; ++i) {
    std::byte* element = input.host_block.get() + i * bytes;
    if (scramble(0, i) % 4 == 0) std::memcpy(element, element - bytes, bytes);
  }
}

// [0, 1) becomes [-4, 8). It is lopsided so that a sum does not cancel.
void widen(const GuardedArray& input) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::size_t i = 0; i < input.count; ++i) {
    const double value = number_at(input.type(), input.host, i);
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  // Zeros are likely to be where a sum starts.
  if (low == high && low != 0 && input.count >= fewest_nudged_integers) {
    return change_numbers(input, [](double value) { return 2 * value; });
  }
  if (!(low < high)) return;
  // Or the place of the largest, say, would stay.
  std::byte* data = input.host_block.get();
  std::rotate(data, data + input.count / 3 * input.element_bytes, data + input.bytes());
  // An unsigned number has no room below, and may be an index, so it takes the middle half.
  const bool is_unsigned = input.element == KSWEEP_ELEMENT_UINT;
  const double start = low + (is_unsigned ? 0.25 : -4) * (high - low);
  change_numbers(input,
                 [&](double value) { return start + (is_unsigned ? 0.5 : 12) * (value - low); });
}

}  // namespace

void alter(const GuardedArray& input, Alteration how, bool is_beside_reals) {
  if (how == Alteration::none || (input.flags & KSWEEP_ARRAY_KEEPS_VALUES) != 0) return;
  const bool is_number =
      input.element != KSWEEP_ELEMENT_OTHER && input.element != KSWEEP_ELEMENT_BOOL;
  if (how == Alteration::widened && (input.type().is_real() || (is_number && !is_beside_reals))) {
    widen(input);
  } else if (input.type().is_real()) {
    nudge_reals(input);
  } else {
    repeat_neighbours(input);
  }
}

}  // namespace ksweep
