// What kind of thing a table's cells hold.
#pragma once

#include <string_view>

#include "readers/layout.hpp"

namespace ksweep::graph {

// A `number` is whole and not negative, so that it may be an id.
enum class Kind { word, number, real, time, attributes, other };

Kind kind_of(std::string_view cell);

// The commonest in the column.
Kind kind_of(Rows rows, size_t column);

}  // namespace ksweep::graph
