// The words, numbers, texts and signs of an expression.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ksweep {

struct Token {
  enum class Kind { end, word, sign, number, text, double_quoted, quoted_name };

  Kind kind = Kind::end;
  std::string text;       // as written, without quotes
  std::string key;        // of a word or a sign: in lower case, and in one of its spellings
  std::string_view rest;  // the source from here on, for messages
};

// Without blanks and comments; the last is of the kind `end`. Throws ExpressionError.
std::vector<Token> tokens_of(std::string_view source);

}  // namespace ksweep
