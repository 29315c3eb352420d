#include "support/formulas.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace ksweep {
namespace {

bool is_unsigned_number(std::string_view text) {
  // from_chars would also take a sign, "inf" and "nan".
  if (text.empty() || (std::isdigit(static_cast<unsigned char>(text[0])) == 0 && text[0] != '.'))
    return false;
  double number = 0;
  const char* first = text.data();
  return std::from_chars(first, first + text.size(), number).ptr == first + text.size();
}

// With no bracket, it can call nothing.
bool is_handle_name(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-';
  });
}

}  // namespace

bool needs_formula_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  if (first == std::string_view::npos) return false;
  const std::string_view rest = text.substr(first + 1);
  if (text[first] == '+' || text[first] == '-') return !is_unsigned_number(rest);
  return text[first] == '=' || (text[first] == '@' && !is_handle_name(rest));
}

}  // namespace ksweep
