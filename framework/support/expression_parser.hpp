// From an expression's text to its tree.
#pragma once

#include <memory>
#include <vector>

#include "support/operand.hpp"

namespace ksweep {

struct Term {
  enum class Kind { number, text, name, call, all, any, choice, is_unknown };

  Kind kind = Kind::number;
  std::vector<std::shared_ptr<const Term>> parts;  // a part may be shared, as in a chain
  const Function* function = nullptr;
  Operand number;
  std::string text;
  std::size_t name = 0;
  std::size_t height = 1;
  std::size_t size = 1;  // with a shared part counted each time
};

// Adds to the lists. Throws ExpressionError.
std::shared_ptr<const Term> parse_expression(std::string_view text, TextList& names,
                                             TextList& double_quoted);

}  // namespace ksweep
