#include "readers/cells.hpp"

#include <algorithm>
#include <array>

#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

bool is_time(std::string_view cell) {
  constexpr std::array starts{"9999-99-99", "9999/99/99", "99/99/9999", "9/99/9999",
                              "99/9/9999",  "9/9/9999",   "99.99.9999", "99:99:99"};
  std::string shape(cell.substr(0, 10));
  std::ranges::replace_if(shape, is_digit, '9');
  return std::ranges::any_of(starts, [&](const char* start) { return shape.starts_with(start); });
}

}  // namespace

Kind kind_of(std::string_view cell) {
  if (cell.find_first_not_of("-=<>:") == std::string_view::npos || is_formula_error(cell))
    return Kind::other;
  if (cell[0] == '{') return Kind::attributes;
  if (cell[0] > '9') return Kind::word;
  if (std::ranges::all_of(cell, is_digit) || to_id(cell)) return Kind::number;
  if (to_real(cell) || cell.find_first_not_of("0123456789,") == std::string_view::npos)
    return Kind::real;
  return is_time(cell) ? Kind::time : Kind::word;
}

Kind kind_of(Rows rows, size_t column) {
  std::array<size_t, static_cast<size_t>(Kind::other) + 1> votes{};
  for (const auto& [line, fields] : rows) {
    ++votes.at(
        static_cast<size_t>(column < fields.size() ? kind_of(fields[column].text) : Kind::other));
  }
  return static_cast<Kind>(std::ranges::max_element(votes) - votes.begin());
}

}  // namespace ksweep::graph
