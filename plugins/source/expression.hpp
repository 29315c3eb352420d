// Evaluates expressions, as "ceil(n / TILE) * 2^10", with a bare file's parameters.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace ksweep::source {

// Holds every 64-bit integer exactly.
using Number = long double;

struct Names {
  // As text, since that is how the command line gives them. An array's length is under "len(a)".
  std::map<std::string, std::string, std::less<>> values;
};

// These throw Failure, naming the expression.
Number evaluate(std::string_view text, const Names& names);
// A whole number from 0 to 2^56.
std::uint64_t evaluate_count(std::string_view expression, const Names& names);

// Without a fraction if it is whole, and otherwise as the shortest text of the nearest double.
std::string to_text(Number number);

}  // namespace ksweep::source
