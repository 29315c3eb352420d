// The type of an array's elements, and their values as bits. The host uses this too.
#pragma once

#include <ksweep/abi.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define KSWEEP_HOST_DEVICE __host__ __device__
#else
#define KSWEEP_HOST_DEVICE
#endif

// CUDA's own headers for these are slow to compile, and absent without a toolkit.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace ksweep::detail {

// An element's bytes, in the low end of a word.
using Bits = std::uint64_t;

struct Element {
  std::uint32_t kind = KSWEEP_ELEMENT_UINT;
  std::uint32_t bytes = 1;

  KSWEEP_HOST_DEVICE bool is_real() const {
    return kind == KSWEEP_ELEMENT_FLOAT || kind == KSWEEP_ELEMENT_BFLOAT;
  }
  // Of a 16-bit real.
  KSWEEP_HOST_DEVICE int fraction_bits() const { return kind == KSWEEP_ELEMENT_BFLOAT ? 7 : 10; }
  KSWEEP_HOST_DEVICE int exponent_bias() const { return kind == KSWEEP_ELEMENT_BFLOAT ? 127 : 15; }

  bool operator==(const Element&) const = default;
};

template <class T>
constexpr Element element_of() {
  std::uint32_t kind = KSWEEP_ELEMENT_OTHER;
  if (std::is_integral_v<T>) kind = std::is_signed_v<T> ? KSWEEP_ELEMENT_INT : KSWEEP_ELEMENT_UINT;
  if (std::is_same_v<T, bool>) kind = KSWEEP_ELEMENT_BOOL;
  if (std::is_floating_point_v<T> || std::is_same_v<T, __half>) kind = KSWEEP_ELEMENT_FLOAT;
  if (std::is_same_v<T, __nv_bfloat16>) kind = KSWEEP_ELEMENT_BFLOAT;
  return {sizeof(T) <= sizeof(Bits) ? kind : std::uint32_t{KSWEEP_ELEMENT_OTHER}, sizeof(T)};
}

KSWEEP_HOST_DEVICE inline double decode_real(Element type, Bits bits) {
  if (type.bytes == 8) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
  }
  // A bfloat16 is the upper half of a float. So is a half, once its exponent is moved and rescaled.
  auto word = static_cast<std::uint32_t>(bits);
  const bool is_half = type.bytes == 2 && type.kind == KSWEEP_ELEMENT_FLOAT;
  if (is_half) {
    const bool is_finite = (word & 0x7C00) != 0x7C00;
    word = (word & 0x8000) << 16 | (word & 0x7FFF) << 13 | (is_finite ? 0 : 0x7F800000);
  } else if (type.bytes == 2) {
    word <<= 16;
  }
  float value = 0;
  memcpy(&value, &word, sizeof value);
  return is_half ? value * 0x1p112 : value;
}

// Rounds to the nearest.
inline Bits encode_real(Element type, double value) {
  Bits bits = 0;
  if (type.bytes == 8) {
    std::memcpy(&bits, &value, sizeof value);
  } else if (type.bytes == 4) {
    const auto narrow = static_cast<float>(value);
    std::memcpy(&bits, &narrow, sizeof narrow);
  } else {
    // The codes of positive reals rise with their values, so a carry out of the fraction is right.
    const int bias = type.exponent_bias();
    const int exponent = std::max(value == 0 ? -bias : std::ilogb(value), 1 - bias);
    const double one = 1 << type.fraction_bits();
    const double steps =
        std::nearbyint(std::ldexp(std::abs(value), type.fraction_bits() - exponent));
    const double code = std::min((exponent + bias - 1.0) * one + steps, (2 * bias + 1) * one);
    bits = static_cast<Bits>(code) | (std::signbit(value) ? 0x8000 : 0);
  }
  return bits;
}

// The relative tolerance of a real where none is declared; for 16 bits, two units in the last
// place.
constexpr double usual_tolerance(Element type) {
  if (type.bytes == 2) return type.kind == KSWEEP_ELEMENT_BFLOAT ? 0x1p-6 : 0x1p-9;
  return type.bytes == 4 ? 1e-5 : 1e-12;
}

inline std::int64_t decode_signed(Element type, Bits bits) {
  const unsigned unused = 64 - 8 * type.bytes;
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

}  // namespace ksweep::detail
