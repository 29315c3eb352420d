#include "report/cpp_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <limits>

namespace ksweep::cpp {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default defined delete do double dynamic_cast else enum explicit"
    " export extern false float for friend goto if inline int long mutable namespace new noexcept"
    " not not_eq nullptr operator or or_eq private protected public register reinterpret_cast"
    " requires return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof union unsigned using virtual"
    " void volatile wchar_t while xor xor_eq ";

}  // namespace

std::string identifier(std::string_view name, std::set<std::string>& taken) {
  std::string word(name);
  std::ranges::replace_if(
      word, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; }, '_');
  // A name with a leading _ may be the compiler's own.
  if (word.empty() || std::isalpha(static_cast<unsigned char>(word[0])) == 0) word.insert(0, "k");
  while (keywords.find(" " + word + " ") != std::string_view::npos || !taken.insert(word).second) {
    word += '_';
  }
  return word;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    // Octal, since a hexadecimal escape would swallow the digits after it.
    if (c < ' ' || c > '~') {
      literal += fmt::format("\\{:03o}", c);
      continue;
    }
    if (c == '"' || c == '\\' || c == '?') literal += '\\';
    literal += static_cast<char>(c);
  }
  return literal + '"';
}

std::string integer_literal(std::int64_t number) {
  const bool has_no_opposite = number == std::numeric_limits<std::int64_t>::min();
  return has_no_opposite ? fmt::format("{} - 1", number + 1) : std::to_string(number);
}

std::string real_literal(double number) {
  const std::string digits = fmt::format("{}", number);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace ksweep::cpp
