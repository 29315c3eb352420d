#include "text.hpp"

#include <algorithm>
#include <cctype>

namespace ksweep::source {

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

bool is_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_name_character) && text[0] > '9';
}

bool is_in_capitals(std::string_view name) {
  return std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool mentions(const std::string& code, const std::string& name) {
  for (std::size_t at = code.find(name); at != std::string::npos; at = code.find(name, at + 1)) {
    if (at > 0 && is_name_character(code[at - 1])) continue;
    if (!is_name_character(code[at + name.size()])) return true;
  }
  return false;
}

}  // namespace ksweep::source
