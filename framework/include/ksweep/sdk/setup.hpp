// What a problem's constructor gets: parameters, and the means to make inputs and outputs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "context.hpp"
#include "element.hpp"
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
  using ReferenceCall = ksweep_status (*)(void*, const ksweep_context*);

  Setup(const ksweep_context& raw, detail::ProblemState& state, ReferenceCall call_reference)
      : Context(raw), state_(state), call_reference_(call_reference) {}

  // An input whose element i is `element(i)`.
  template <class T, class Element>
  Input<T> input(std::size_t count, Element element) {
    return filled(tabulate<T>(KSWEEP_ROLE_INPUT, count, element));
  }

  template <class T>
  Input<T> input(std::vector<T> values) {
    return filled(copy_of<T>(values));
  }

  // An input whose values depend on each other, as a graph's do, so that the host never alters
  // them. For fresh input, make other ones from original<T>(name).
  template <class T>
  Input<T> structure(const char* name, std::span<const T> values) {
    const Array<T> array = copy_of(values, name);
    array.raw->flags = KSWEEP_ARRAY_KEEPS_VALUES;
    return filled(array);
  }

  // For fresh input: the first problem's array of this name; empty if it has none.
  template <class T>
  std::span<const T> original(std::string_view name) const {
    for (const auto* const* array = raw().original_arrays; *array != nullptr; ++array) {
      if (name == (*array)->name) return {static_cast<const T*>((*array)->host), (*array)->count};
    }
    return {};
  }

  // Uniform in [low, high), from the experiment's seed; each call gives other numbers.
  template <class T>
  Input<T> random(std::size_t count, T low = T(0), T high = std::is_integral_v<T> ? T(100) : T(1)) {
    if (!(low < high)) fail("random() needs low < high");
    const std::uint64_t stream = random_bits(seed(), state_.arrays.size());
    return input<T>(count, [=](std::size_t i) {
      const std::uint64_t bits = random_bits(stream, i);
      if constexpr (std::is_integral_v<T>) {
        const auto first = static_cast<std::uint64_t>(low);
        return static_cast<T>(first + bits % (static_cast<std::uint64_t>(high) - first));
      } else {
        using Real = std::conditional_t<std::is_floating_point_v<T>, T, float>;
        const auto first = static_cast<Real>(low);
        const auto value =
            static_cast<T>(first + (static_cast<Real>(high) - first) * ((bits >> 11) * 0x1p-53));
        return value < high ? value : low;  // rounding can reach the open end
      }
    });
  }

  // An output that the problem's own check() examines, or that its reference() gives.
  template <class T>
  Output<T> output(std::size_t count) {
    return add<T>(KSWEEP_ROLE_OUTPUT, count);
  }

  // An output whose element i must match `element(i)`.
  template <class T, class Element>
  Output<T> expect(std::size_t count, Element element,
                   Tolerance tolerance = default_tolerance<T>()) {
    const Output<T> result = output<T>(count);
    const Phase reference = phase("reference");
    ksweep_array& array = *result.raw;
    array.answer = tabulate<T>(KSWEEP_ROLE_ANSWER, count, element).raw;
    array.flags = tolerance.is_default ? 0 : KSWEEP_ARRAY_HAS_TOLERANCE;
    array.relative = tolerance.relative;
    array.absolute = tolerance.absolute;
    if constexpr (detail::element_of<T>().kind == KSWEEP_ELEMENT_OTHER) {
      array.matches = [](const ksweep_array* how, const void* answer, const void* right) {
        return std::uint32_t{matches(*static_cast<const T*>(answer), *static_cast<const T*>(right),
                                     {how->relative, how->absolute})};
      };
    }
    return result;
  }

  // As expect(), for a kernel that works in place: every run starts from a copy of `initial`.
  template <class T, class Element>
  Output<T> update(const Input<T>& initial, Element element,
                   Tolerance tolerance = default_tolerance<T>()) {
    const Output<T> result = expect<T>(initial.size(), element, tolerance);
    result.raw->initial = initial.raw;
    return result;
  }

  // Makes an output right in any order of its elements.
  template <class T>
  static Output<T> any_order(const Output<T>& output) {
    output.raw->flags |= KSWEEP_ARRAY_ANY_ORDER;
    return output;
  }

  // Gives every output() its answer: `compute` writes them as a variant would, on the device of the
  // first trial.
  void reference(const std::string& name, std::function<void(Run&)> compute) {
    state_.reference = std::move(compute);
    host()->set_reference(host(), name.c_str(), call_reference_);
  }

  // Gives an unsettled flag the value that the input calls for, in later calls and when stored.
  void settle(const char* name, bool flag) const {
    const ksweep_value value{.name = name, .type = KSWEEP_BOOLEAN, .integer = flag ? 1 : 0};
    host()->settle_param(host(), &value);
  }

  // For elements whose type is known only at run time; abi.h explains the members.
  ksweep_array& add_array(ksweep_array wanted) {
    wanted.size = sizeof wanted;
    ksweep_array* made = nullptr;
    if (const ksweep_status status = host()->add_array(host(), &wanted, &made);
        status != KSWEEP_OK) {
      throw Failure(status, "");
    }
    if (wanted.role != KSWEEP_ROLE_ANSWER) state_.arrays.push_back(made);
    return *made;
  }

 private:
  template <class T>
  Array<T> add(std::uint32_t role, std::size_t count, const char* name = nullptr) {
    static_assert(std::is_trivially_copyable_v<T>, "arrays are copied to the GPU as bytes");
    constexpr detail::Element type = detail::element_of<T>();
    ksweep_array& array = add_array({.name = name,
                                     .role = role,
                                     .element = type.kind,
                                     .element_bytes = type.bytes,
                                     .count = count});
    return {{static_cast<T*>(array.host), count}, &array};
  }

  template <class T, class Element>
  Array<T> tabulate(std::uint32_t role, std::size_t count, Element& element) {
    const Array<T> array = add<T>(role, count);
    for (std::size_t i = 0; i < count; ++i) array.host[i] = static_cast<T>(element(i));
    return array;
  }

  template <class T>
  Array<T> copy_of(std::span<const T> values, const char* name = nullptr) {
    constexpr std::size_t piece = 1 << 20;
    const Array<T> array = add<T>(KSWEEP_ROLE_INPUT, values.size(), name);
#ifdef _OPENMP
#pragma omp parallel for if (values.size() > piece)
#endif
    for (std::size_t first = 0; first < values.size(); first += piece) {
      std::memcpy(static_cast<void*>(&array.host[first]), &values[first],
                  std::min(piece, values.size() - first) * sizeof(T));
    }
    return array;
  }

  template <class T>
  Input<T> filled(const Array<T>& array) const {
    host()->input_filled(host(), array.raw);
    return {array.host, array.raw};
  }

  detail::ProblemState& state_;
  ReferenceCall call_reference_;
};

}  // namespace ksweep
