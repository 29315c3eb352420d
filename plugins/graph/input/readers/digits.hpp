// Decimal numbers, eight digits at a time in one register, with no branch for each digit.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace ksweep::graph {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Moves `next` past the digits among its next eight bytes, and returns their value.
inline uint64_t scan_eight(const char*& next) {
  constexpr uint64_t each_byte = 0x0101010101010101;
  uint64_t lanes = 0;
  std::memcpy(&lanes, next, 8);
  lanes ^= each_byte * '0';
  const uint64_t above_nine = (lanes | (lanes + each_byte * (0x80 - 10))) & each_byte * 0x80;
  const int digits = std::countr_zero(above_nine) / 8;
  if (digits == 0) return 0;
  next += digits;
  lanes <<= 64 - 8 * digits;
  lanes = (lanes * 10 + (lanes >> 8)) & 0x00ff00ff00ff00ff;
  lanes = (lanes * 100 + (lanes >> 16)) & 0x0000ffff0000ffff;
  return (lanes * 10000 + (lanes >> 32)) & 0xffffffff;
}

// Moves `next` past a run of digits. False unless there are 1 to 19, which cannot overflow.
inline bool scan_digits(const char*& next, const char* end, uint64_t& value) {
  const char* const start = next;
  uint64_t sum =
      std::endian::native == std::endian::little && end - next >= 8 ? scan_eight(next) : 0;
  for (; next != end && is_digit(*next); ++next) sum = sum * 10 + (*next - '0');
  value = sum;
  return next != start && next - start <= 19;
}

}  // namespace ksweep::graph
