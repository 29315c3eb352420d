// What a problem's constructor gets: parameters, and the means to make inputs and outputs.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "buffers.hpp"
#include "context.hpp"
#include "host_memory.hpp"
#include "problem_state.hpp"

namespace ksweep {

// The `index`th number of the SplitMix64 sequence (Steele, Lea and Flood) that starts at `seed`.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

class Setup : public Context {
 public:
  Setup(const ksweep_context& raw, detail::ProblemState& state) : Context(raw), state_(state) {}

  // An input whose element i is `element(i)`.
  template <class T, class Element>
  Input<T> input(std::size_t count, Element element) {
    const std::shared_ptr<T[]> values = tabulate<T>(count, element);
    return add_input<T>(values, {values.get(), count});
  }

  template <class T>
  Input<T> input(std::vector<T> values) {
    const auto owner = std::make_shared<std::vector<T>>(std::move(values));
    return add_input<T>(owner, *owner);
  }

  // Uniform in [low, high), from the experiment's seed; each call gives other numbers.
  template <class T>
  Input<T> random(std::size_t count, T low = T(0), T high = std::is_integral_v<T> ? T(100) : T(1)) {
    if (!(low < high)) fail("random() needs low < high");
    const std::uint64_t stream = random_bits(seed(), state_.buffers.size());
    return input<T>(count, [=](std::size_t i) {
      const std::uint64_t bits = random_bits(stream, i);
      if constexpr (std::is_integral_v<T>) {
        const auto first = static_cast<std::uint64_t>(low);
        return static_cast<T>(first + bits % (static_cast<std::uint64_t>(high) - first));
      } else {
        const auto value = static_cast<T>(low + (high - low) * ((bits >> 11) * 0x1p-53));
        return value < high ? value : low;  // rounding can reach the open end
      }
    });
  }

  // An output that the problem's own check() examines.
  template <class T>
  Output<T> output(std::size_t count) {
    const std::shared_ptr<T[]> values = allocate_on_host<T>(count);
    const std::span<T> host(values.get(), count);
    detail::Buffer& buffer = add(values, host);
    buffer.is_output = true;
    buffer.is_floating = std::is_floating_point_v<T>;
    // Touching the pages lets the next allocation see how much memory is left.
    if (count > 0) std::memset(buffer.host.data(), 0, buffer.host.size());
    return {host, &buffer};
  }

  // An output whose element i must match `element(i)`.
  template <class T, class Element>
  Output<T> expect(std::size_t count, Element element,
                   Tolerance tolerance = default_tolerance<T>()) {
    const Output<T> result = output<T>(count);
    const Phase reference = phase("reference");
    result.buffer->compare = [answer = result.host, tolerance,
                              expected = tabulate<T>(count, element)] {
      compare<T>(answer, expected.get(), tolerance);
    };
    return result;
  }

  // As expect(), for a kernel that works in place: every run starts from a copy of `initial`.
  template <class T, class Element>
  Output<T> update(const Input<T>& initial, Element element,
                   Tolerance tolerance = default_tolerance<T>()) {
    const Output<T> result = expect<T>(initial.size(), element, tolerance);
    result.buffer->initial = std::as_bytes(initial.host);
    return result;
  }

 private:
  template <class T, class Element>
  static std::shared_ptr<T[]> tabulate(std::size_t count, Element& element) {
    std::unique_ptr<T[]> values = allocate_on_host<T>(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(element(i));
    return values;
  }

  template <class T>
  static void compare(std::span<const T> answer, const T* expected, Tolerance tolerance) {
    std::size_t mismatches = 0;
    std::size_t first = 0;
    for (std::size_t i = 0; i < answer.size(); ++i) {
      if (!matches(answer[i], expected[i], tolerance) && mismatches++ == 0) first = i;
    }
    if (mismatches == 0) return;
    std::string values;
    if constexpr (std::is_arithmetic_v<T>) {
      values = detail::concatenate(": ", +answer[first], " instead of ", +expected[first]);
    }
    wrong(mismatches, " of ", answer.size(), " elements are wrong, first at index ", first, values);
  }

  template <class T>
  detail::Buffer& add(std::shared_ptr<void> owner, std::span<T> host) {
    static_assert(std::is_trivially_copyable_v<T>, "arrays are copied to the GPU as bytes");
    detail::Buffer& buffer = state_.buffers.emplace_back();
    buffer.owner = std::move(owner);
    buffer.host = std::as_writable_bytes(host);
    return buffer;
  }

  template <class T>
  Input<T> add_input(std::shared_ptr<void> owner, std::span<T> host) {
    hash_input(host.data(), host.size_bytes());
    return {host, &add(std::move(owner), host)};
  }

  detail::ProblemState& state_;
};

}  // namespace ksweep
