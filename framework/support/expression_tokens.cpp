#include "support/expression_tokens.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/operand.hpp"

namespace ksweep {
namespace {

using Kind = Token::Kind;
using Text = std::string_view;

bool is_in_word(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
}

Text after(Text source, Text mark) {
  const std::size_t at = source.find(mark);
  return at == Text::npos ? Text() : source.substr(at + mark.size());
}

// Two dashes begin a comment only before a blank, since `n--1` is arithmetic.
Text without_comments(Text source) {
  for (;;) {
    source = trim(source);
    if (source.starts_with("/*")) {
      source = after(source.substr(2), "*/");
    } else if (source.starts_with('#') ||
               (source.starts_with("--") && trim(source.substr(2, 1)).empty())) {
      source = after(source, "\n");
    } else {
      return source;
    }
  }
}

// A quote is doubled inside.
std::size_t read_quoted(Text source, Token& token) {
  const char quote = source[0];
  token.kind = quote == '\'' ? Kind::text : quote == '"' ? Kind::double_quoted : Kind::quoted_name;
  for (std::size_t at = 1; at < source.size(); ++at) {
    if (source[at] == quote) {
      ++at;
      if (at == source.size() || source[at] != quote) return at;
    }
    token.text += source[at];
  }
  throw ExpressionError(std::string("a closing ") + quote + " is missing");
}

std::size_t read_digits(Text source, Token& token) {
  const Text exponents = source.starts_with("0x") || source.starts_with("0X") ? "pP" : "eE";
  std::size_t length = 1;
  for (; length < source.size(); ++length) {
    const char letter = source[length];
    const bool is_sign_of_exponent =
        (letter == '+' || letter == '-') && exponents.find(source[length - 1]) != Text::npos;
    if (!is_in_word(letter) && letter != '.' && !is_sign_of_exponent) break;
  }
  token.kind = Kind::number;
  token.text = source.substr(0, length);
  return length;
}

std::size_t read_word(Text source, Token& token) {
  token.kind = Kind::word;
  token.text.assign(source.begin(), std::ranges::find_if_not(source, is_in_word));
  for (const unsigned char letter : token.text)
    token.key += static_cast<char>(std::tolower(letter));
  return token.text.size();
}

std::size_t read_sign(Text source, Token& token) {
  constexpr std::pair<Text, Text> spellings[] = {
      {"**", "^"},  {"//", "//"}, {"<<", "<<"}, {">>", ">>"},  {"<=", "<="}, {">=", ">="},
      {"==", "=="}, {"!=", "!="}, {"<>", "!="}, {"&&", "and"}, {"||", "or"}, {"=", "=="}};
  token.kind = Kind::sign;
  token.text = token.key = source.substr(0, 1);
  for (const auto& [written, key] : spellings) {
    if (!source.starts_with(written)) continue;
    token.text = written;
    token.key = key;
    break;
  }
  return token.text.size();
}

}  // namespace

std::vector<Token> tokens_of(std::string_view source) {
  std::vector<Token> tokens;
  for (source = without_comments(source); !source.empty();) {
    Token& token = tokens.emplace_back();
    token.rest = source;
    const auto starts_with_one_of = [&](Text set) { return set.find(source[0]) != Text::npos; };
    const auto read = starts_with_one_of("'\"`")          ? read_quoted
                      : starts_with_one_of("0123456789.") ? read_digits
                      : is_in_word(source[0])             ? read_word
                                                          : read_sign;
    source = without_comments(source.substr(read(source, token)));
  }
  tokens.emplace_back();
  return tokens;
}

}  // namespace ksweep
