// Views of a problem's arrays. Setup asks for them; the host allocates, copies and checks them.
#pragma once

#include <ksweep/abi.h>

#include <cmath>
#include <cstddef>
#include <span>
#include <type_traits>

#include "element.hpp"

namespace ksweep {

// A floating-point answer passes if |answer - expected| <= absolute + relative * |expected|.
// Integers must be equal.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
  bool is_default = false;  // the host then chooses, by the type and the size of the whole answer
};

template <class T>
constexpr Tolerance default_tolerance() {
  return {detail::usual_tolerance(detail::element_of<T>()), 0, true};
}

// For a check() of single values. NaN matches nothing.
template <class T>
bool matches(const T& answer, const T& expected, Tolerance tolerance) {
  if (answer == expected) return true;
  if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(expected) &&
           std::abs(answer - expected) <=
               tolerance.absolute + tolerance.relative * std::abs(expected);
  } else {
    return false;
  }
}

// `host` is the array in host memory; Run::launch and Run::data give it on the trial's device.
template <class T>
struct Array {
  std::span<T> host;
  ksweep_array* raw = nullptr;

  std::size_t size() const { return host.size(); }
};

template <class T>
using Input = Array<const T>;

// Poisoned before every run. After a GPU run it is copied to `host` for the problem's check().
template <class T>
using Output = Array<T>;

}  // namespace ksweep
