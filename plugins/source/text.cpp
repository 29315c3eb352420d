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

Texts tokens_of(std::string_view code) {
  Texts tokens;
  for (code = trim(code); !code.empty();) {
    const std::size_t length =
        code[0] == '"' || code[0] == '\''
            ? std::min(end_of_literal(code, 0), code.size())
            : std::max<std::size_t>(
                  std::ranges::find_if_not(code, is_name_character) - code.begin(), 1);
    tokens.emplace_back(code.substr(0, length));
    code = trim(code.substr(length));
  }
  return tokens;
}

std::size_t end_of_literal(std::string_view code, std::size_t start) {
  std::size_t i = start + 1;
  while (i < code.size() && code[i] != code[start] && code[i] != '\n') i += code[i] == '\\' ? 2 : 1;
  return i + 1;
}

Texts split_outer(std::string_view text, char separator, std::string_view openers,
                  std::string_view closers) {
  Texts parts(1);
  int depth = 0;
  for (const char character : text) {
    const std::string_view one(&character, 1);
    depth += (contains(openers, one) ? 1 : 0) - (contains(closers, one) ? 1 : 0);
    if (depth == 0 && character == separator) {
      parts.emplace_back();
    } else {
      parts.back() += character;
    }
  }
  for (std::string& part : parts) part = trim(part);
  std::erase(parts, "");
  return parts;
}

}  // namespace ksweep::source
