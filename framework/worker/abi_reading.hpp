// Reading a plugin's structs, which may be older and shorter than this program's.
#pragma once

#include <ksweep/abi.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "core/shape.hpp"
#include "core/value.hpp"

namespace ksweep {

// A copy in which the members that the plugin does not know are zero.
template <class T>
T widened(const T* theirs) {
  T ours{};
  std::memcpy(&ours, theirs, std::min<std::size_t>(theirs->size, sizeof ours));
  return ours;
}

template <class T>
std::vector<const T*> items_of(const T* const* list) {
  std::vector<const T*> items;
  for (; list != nullptr && *list != nullptr; ++list) items.push_back(*list);
  return items;
}

inline std::string text_of(const char* text) { return text != nullptr ? text : ""; }

inline TextList texts_of(const char* const* list) {
  const std::vector<const char*> items = items_of(list);
  return {items.begin(), items.end()};
}

inline Shape shape_of(const ksweep_shape& shape) {
  return shape.x == 0 ? Shape{} : Shape{shape.x, std::max(shape.y, 1U), std::max(shape.z, 1U)};
}

inline Value value_of(const ksweep_value& value) {
  switch (value.type) {
    case KSWEEP_INTEGER:
      return value.integer;
    case KSWEEP_REAL:
      return value.real;
    case KSWEEP_BOOLEAN:
      return value.integer != 0;
    case KSWEEP_TEXT_LIST:
      return texts_of(value.list);
    default:
      return text_of(value.text);
  }
}

}  // namespace ksweep
