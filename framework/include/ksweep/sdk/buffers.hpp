// The arrays of a problem. Setup makes them; the SDK copies, poisons and compares them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <type_traits>

#include "cuda.hpp"
#include "failure.hpp"

namespace ksweep {

// A floating-point answer passes if |answer - expected| <= absolute + relative * |expected|.
// Integers must be equal.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

template <class T>
constexpr Tolerance default_tolerance() {
  return sizeof(T) < sizeof(double) ? Tolerance{1e-5, 0} : Tolerance{1e-12, 0};
}

// NaN matches nothing.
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

namespace detail {

// An array's bytes on the host, and its copies on the GPUs that have needed it.
struct Buffer {
  std::shared_ptr<void> owner;
  std::span<std::byte> host;
  bool is_output = false;
  bool is_floating = false;
  std::span<const std::byte> initial;  // of an output that is updated in place
  std::function<void()> compare;       // throws if `host` is not the expected answer
  unsigned char poison = 0x5A;
#ifdef KSWEEP_CUDA
  std::map<int, DeviceArray<std::byte>> on_gpu;
  double upload_ms = 0;
#endif

  // All ones is a NaN. An integer may rightly hold any one pattern, so two take turns.
  void choose_next_poison() { poison = is_floating ? 0xFF : static_cast<unsigned char>(~poison); }

  bool is_untouched() const {
    return initial.empty() && host.size() >= 4 &&
           std::ranges::all_of(host, [this](std::byte byte) { return byte == std::byte{poison}; });
  }
};

}  // namespace detail

// A handle to an array. `host` is its copy in host memory; Run::launch and Run::data give the copy
// on the trial's device.
template <class T>
struct Array {
  std::span<T> host;
  detail::Buffer* buffer = nullptr;

  std::size_t size() const { return host.size(); }
};

template <class T>
using Input = Array<const T>;

// Poisoned before every run. After a GPU run it is copied to `host` for checking.
template <class T>
using Output = Array<T>;

}  // namespace ksweep
