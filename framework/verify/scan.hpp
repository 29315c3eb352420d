// The passes over an array that all checks are made of. The CPU and the GPU run this same code.
#pragma once

#include <cstddef>
#include <ksweep/sdk/element.hpp>

namespace ksweep {

using detail::Bits;
using detail::Element;

// A real passes if |value - right| <= absolute + relative * max(|right|, scale).
struct ErrorBound {
  double relative = 0;
  double absolute = 0;
  double scale = 0;

  KSWEEP_HOST_DEVICE double at(double right) const {
    return absolute + relative * (fabs(right) > scale ? fabs(right) : scale);
  }
};

// Arrays are aligned to this, and can be read up to the next multiple of it.
struct alignas(16) Chunk {
  Bits low, high;

  KSWEEP_HOST_DEVICE Bits element(unsigned offset, unsigned bytes) const {
    return (offset < 8 ? low : high) >> (8 * (offset % 8)) & ~Bits{0} >> (64 - 8 * bytes);
  }
};

struct Scan {
  enum class Kind {
    checksum,    // gives `sum`
    guard,       // marks the bytes that are not the pattern
    unwritten,   // marks the elements that are the pattern; `sum` counts the NaNs
    mismatches,  // marks the elements that differ from `right`, which holds no NaN
  };

  Kind kind = Kind::checksum;
  Element type;  // of up to 8 bytes
  const void* data = nullptr;
  std::size_t begin = 0, end = 0;  // bytes
  unsigned char pattern = 0;
  const void* right = nullptr;
  ErrorBound bound;

  KSWEEP_HOST_DEVICE std::size_t first_chunk() const { return begin / sizeof(Chunk); }
  KSWEEP_HOST_DEVICE std::size_t end_chunk() const {
    return (end + sizeof(Chunk) - 1) / sizeof(Chunk);
  }
};

// All zero before a scan. The types are those of CUDA's atomic functions.
struct Found {
  unsigned long long count = 0;           // of marked elements
  unsigned long long inverted_first = 0;  // so that a maximum finds it
  unsigned long long last = 0;
  unsigned long long sum = 0;
  double max_error = 0;

  std::size_t first() const { return ~inverted_first; }

  KSWEEP_HOST_DEVICE void mark(std::size_t index) {
    if (count++ == 0) inverted_first = ~index;
    last = index;
  }
};

// Infinite if either is not finite and they differ.
KSWEEP_HOST_DEVICE inline double error_between(double value, double right) {
  if (value == right) return 0;
  const double error = fabs(value - right);
  return error < HUGE_VAL ? error : HUGE_VAL;
}

KSWEEP_HOST_DEVICE inline bool is_nan(Element type, Bits bits) {
  const double value = detail::decode_real(type, bits);
  return value != value;  // NOLINT(misc-redundant-expression)
}

KSWEEP_HOST_DEVICE inline Bits scramble(Bits word, std::size_t place) {
  word ^= (place + 1) * 0x9E3779B97F4A7C15;
  word = (word ^ word >> 32) * 0xD6E8FEB86659FD93;
  word = (word ^ word >> 32) * 0xD6E8FEB86659FD93;
  return word ^ word >> 32;
}

KSWEEP_HOST_DEVICE inline void scan_element(const Scan& scan, Bits own, Bits other,
                                            std::size_t index, Found& found) {
  if (scan.kind == Scan::Kind::unwritten) {
    if (own == other) found.mark(index);
    if (scan.type.is_real() && is_nan(scan.type, own)) ++found.sum;
  } else if (own != other && !scan.type.is_real()) {
    found.mark(index);
  } else if (own != other) {
    const double right = detail::decode_real(scan.type, other);
    const double error = error_between(detail::decode_real(scan.type, own), right);
    if (error > found.max_error) found.max_error = error;
    if (error == HUGE_VAL || error > scan.bound.at(right)) found.mark(index);
  }
}

// On a GPU an answer is the first to be evicted, so that a hot cache stays as the run left it.
KSWEEP_HOST_DEVICE inline Chunk load_chunk(const void* array, std::size_t number,
                                           [[maybe_unused]] bool is_answer) {
#ifdef __CUDA_ARCH__
  const ulonglong2* address = static_cast<const ulonglong2*>(array) + number;
  const ulonglong2 words = is_answer ? __ldcs(address) : *address;
  return {words.x, words.y};
#else
  Chunk chunk{};
  std::memcpy(&chunk, static_cast<const Chunk*>(array) + number, sizeof chunk);
  return chunk;
#endif
}

// One thread's calls must come in rising order of `number`.
KSWEEP_HOST_DEVICE inline void scan_chunk(const Scan& scan, std::size_t number, Found& found) {
  const Chunk own = load_chunk(scan.data, number, false);
  if (scan.kind == Scan::Kind::checksum) {
    found.sum += scramble(own.low, 2 * number) + scramble(own.high, 2 * number + 1);
    return;
  }
  const Bits pattern = scan.pattern * Bits{0x0101010101010101};
  const Chunk other = scan.kind == Scan::Kind::mismatches ? load_chunk(scan.right, number, true)
                                                          : Chunk{pattern, pattern};
  if (scan.kind != Scan::Kind::unwritten && own.low == other.low && own.high == other.high) return;
  const unsigned bytes = scan.type.bytes;
  const unsigned shift = bytes == 8 ? 3 : bytes / 2;
  for (unsigned offset = 0; offset < sizeof(Chunk); offset += bytes) {
    const std::size_t place = number * sizeof(Chunk) + offset;
    if (place < scan.begin || place >= scan.end) continue;
    scan_element(scan, own.element(offset, bytes), other.element(offset, bytes),
                 (place - scan.begin) >> shift, found);
  }
}

}  // namespace ksweep
