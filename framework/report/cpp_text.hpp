// Users' names and values as C++ source, in which they stay names and values.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/value.hpp"

namespace ksweep::cpp {

// As near to `name` as C++ allows, and not among `taken`, to which it is added.
std::string identifier(std::string_view name, std::set<std::string>& taken);

std::string string_literal(std::string_view text);
std::string integer_literal(std::int64_t number);
std::string real_literal(double number);

}  // namespace ksweep::cpp
