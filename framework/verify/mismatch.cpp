#include "verify/mismatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "verify/elements.hpp"

namespace ksweep {
namespace {

// Larger arrays are not sorted just for a hint.
constexpr std::size_t most_sorted_for_hint = std::size_t{1} << 21;

bool is_unordered(const GuardedArray& output) {
  return (output.flags & KSWEEP_ARRAY_ANY_ORDER) != 0;
}

bool has_own_comparison(const GuardedArray& output) {
  return output.element == KSWEEP_ELEMENT_OTHER && output.matches != nullptr;
}

const std::byte* element_at(const GuardedArray& array, const void* values, std::size_t index) {
  return static_cast<const std::byte*>(values) + index * array.element_bytes;
}

Block sorted_copy(const GuardedArray& array, const void* values) {
  Block copy = whole_host().allocate(array.bytes() + sizeof(Chunk));
  if (!copy) throw std::bad_alloc();
  whole_host().copy(copy.get(), values, array.bytes());
  sort_elements(array, copy.get());
  return copy;
}

// Counted in elements.
Found find_mismatches(const GuardedArray& output, const void* values, const void* right) {
  if (output.element != KSWEEP_ELEMENT_OTHER) {
    return whole_host().scan({comparing(output, values, right)}).front();
  }
  Found found;
  for (std::size_t i = 0; i < output.count; ++i) {
    const std::byte* own = element_at(output, values, i);
    const std::byte* other = element_at(output, right, i);
    const bool is_right = has_own_comparison(output)
                              ? output.matches(&output, own, other) != 0
                              : std::memcmp(own, other, output.element_bytes) == 0;
    if (!is_right) found.mark(i);
  }
  return found;
}

std::string show(Element type, const void* array, std::size_t index) {
  const Bits bits = load_element(type, array, index);
  if (type.kind == KSWEEP_ELEMENT_INT) return std::to_string(detail::decode_signed(type, bits));
  if (!type.is_real()) return std::to_string(bits);
  const double value = detail::decode_real(type, bits);
  return type.bytes == 8 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

struct Worst {
  std::size_t index = 0;
  double excess = -1;   // its error over what is allowed
  double relative = 0;  // would let every element pass, with no absolute tolerance
  double absolute = 0;  // would too, beside the present relative one
};

Worst find_worst(const GuardedArray& output, const void* values, const Found& found) {
  Worst worst{found.first()};
  const ErrorBound& bound = output.bound;
  for (std::size_t i = 0; i < output.count; ++i) {
    const double right = number_at(output.type(), output.answer->host, i);
    const double error = error_between(number_at(output.type(), values, i), right);
    if (error == 0) continue;
    if (std::isinf(error)) return {i, error, error, error};
    worst.relative = std::max(worst.relative, error / std::abs(right));
    worst.absolute = std::max(worst.absolute, error - bound.relative * std::abs(right));
    if (error - bound.at(right) <= std::max(worst.excess, 0.0)) continue;
    worst.excess = error - bound.at(right);
    worst.index = i;
  }
  return worst;
}

// Twice over and to one digit, since another run or input rounds otherwise.
std::string with_margin(double needed) {
  const double unit = std::pow(10, std::floor(std::log10(2 * needed)));
  return fmt::format("{:g}", std::ceil(2 * needed / unit) * unit);
}

std::string passing_tolerance(const GuardedArray& output, const Worst& worst) {
  if (!output.type().is_real() || std::isinf(worst.absolute)) return "";
  const std::string both =
      fmt::format("rtol {:g} atol {}", output.bound.relative, with_margin(worst.absolute));
  if (worst.relative > 0.01) return fmt::format("; it would pass with {}", both);
  return fmt::format("; it would pass with rtol {}, or {}", with_margin(worst.relative), both);
}

bool is_reordering(const GuardedArray& output, const void* values) {
  if (is_unordered(output) || output.count > most_sorted_for_hint) return false;
  // Few wrong answers have the right sum, and that is quicker to see.
  if (output.element != KSWEEP_ELEMENT_OTHER) {
    Bits difference = 0;
    for (std::size_t i = 0; i < output.count; ++i) {
      difference += load_element(output.type(), values, i) -
                    load_element(output.type(), output.answer->host, i);
    }
    if (difference != 0) return false;
  }
  return find_mismatches(output, sorted_copy(output, values).get(),
                         sorted_copy(output, output.answer->host).get())
             .count == 0;
}

std::string describe(const GuardedArray& output, const void* values, const Found& found) {
  const std::string counted = fmt::format("{} of {} elements are wrong{}", found.count,
                                          output.count, is_unordered(output) ? " once sorted" : "");
  std::string remedy;
  if (is_reordering(output, values)) {
    remedy = "; they are the right ones in another order, so if any will do, declare it any_order";
  }
  if (output.element == KSWEEP_ELEMENT_OTHER) {
    return fmt::format("{}, first {}[{}]{}", counted, output.label, found.first(), remedy);
  }
  const Worst worst = find_worst(output, values, found);
  const std::byte* element = element_at(output, values, worst.index);
  const bool is_poison = output.initial == nullptr && output.element_bytes > 1 &&
                         std::count(element, element + output.element_bytes,
                                    std::byte{output.poison}) == output.element_bytes;
  return fmt::format("{}: {}[{}]{} is {} instead of {}{}", counted, output.label, worst.index,
                     found.count > 1 ? ", the worst," : "",
                     is_poison ? "unwritten" : show(output.type(), values, worst.index),
                     show(output.type(), output.answer->host, worst.index),
                     remedy.empty() ? passing_tolerance(output, worst) : remedy);
}

}  // namespace

Scan comparing(const GuardedArray& output, const void* values, const void* right) {
  return {Scan::Kind::mismatches,
          output.scanned_type(),
          values,
          0,
          output.bytes(),
          0,
          right,
          output.bound};
}

bool needs_host(const GuardedArray& output) {
  return is_unordered(output) || has_own_comparison(output);
}

Mismatch compare_on_host(const GuardedArray& output, const void* values) {
  const Block sorted = is_unordered(output) ? sorted_copy(output, values) : nullptr;
  if (sorted) values = sorted.get();
  const Found found = find_mismatches(output, values, output.answer->host);
  return {found.count > 0 ? describe(output, values, found) : "", found.max_error};
}

bool matches_answer(const GuardedArray& output, const void* values) {
  const Block sorted = is_unordered(output) ? sorted_copy(output, values) : nullptr;
  return find_mismatches(output, sorted ? sorted.get() : values, output.answer->host).count == 0;
}

void sort_elements(const GuardedArray& array, void* values) {
  const Element type = array.type();
  if (type.kind == KSWEEP_ELEMENT_OTHER) {
    const std::string whole(static_cast<const char*>(values), array.bytes());
    std::vector<std::string_view> elements(array.count);
    for (std::size_t i = 0; i < array.count; ++i)
      elements[i] = {&whole[i * type.bytes], type.bytes};
    std::ranges::sort(elements);
    for (std::size_t i = 0; i < array.count; ++i) {
      elements[i].copy(static_cast<char*>(values) + i * type.bytes, type.bytes);
    }
    return;
  }
  // These keys rise as the numbers do, and NaN cannot upset the sort.
  const bool has_sign = type.is_real() || type.kind == KSWEEP_ELEMENT_INT;
  const Bits sign = has_sign ? Bits{1} << (8 * type.bytes - 1) : 0;
  const Bits magnitude = type.is_real() ? sign - 1 : 0;
  const auto flipped = [&](Bits bits) { return (bits & sign) != 0 ? bits ^ magnitude : bits; };
  std::vector<Bits> keys(array.count);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = flipped(load_element(type, values, i)) ^ sign;
  }
  std::ranges::sort(keys);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    store_element(type, values, i, flipped(keys[i] ^ sign));
  }
}

}  // namespace ksweep
