// The values of parameters and outputs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include "support/text.hpp"

namespace ksweep {

using Value = std::variant<std::int64_t, double, bool, std::string, TextList>;
using Values = std::map<std::string, Value>;

std::optional<double> as_number(const Value& value);

// For people: 1000, 0.5, true, left, [a, b].
std::string to_text(const Value& value);
// For people: "n=1000 rule=left".
std::string to_text(const Values& values);

}  // namespace ksweep
