// Single elements of arrays on the host.
#pragma once

#include "verify/scan.hpp"

namespace ksweep {

// For elements of up to 8 bytes.
inline Bits load_element(Element type, const void* array, std::size_t index) {
  Bits bits = 0;
  std::memcpy(&bits, static_cast<const std::byte*>(array) + index * type.bytes, type.bytes);
  return bits;
}

inline void store_element(Element type, void* array, std::size_t index, Bits bits) {
  std::memcpy(static_cast<std::byte*>(array) + index * type.bytes, &bits, type.bytes);
}

inline double number_at(Element type, const void* array, std::size_t index) {
  const Bits bits = load_element(type, array, index);
  if (type.is_real()) return detail::decode_real(type, bits);
  return type.kind == KSWEEP_ELEMENT_INT ? static_cast<double>(detail::decode_signed(type, bits))
                                         : static_cast<double>(bits);
}

}  // namespace ksweep
