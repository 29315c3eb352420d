// The language of `where` and of a bare file's sizes. docs/experiments.md describes it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "support/operand.hpp"

namespace ksweep {

struct Term;

// Everything here throws ExpressionError.
class Expression {
 public:
  explicit Expression(std::string_view text);

  // Each name once. An array's length is the name "len(a)".
  const TextList& names() const { return names_; }
  // What stood in double quotes. It is read as text, though SQL would read a name.
  const TextList& double_quoted() const { return double_quoted_; }

  // `values` go with names(). The result may point into them, or into this expression.
  Operand evaluate(std::span<const Operand> values) const;

  // One of the conditions that `and` joins at the top.
  struct Condition {
    std::shared_ptr<const Term> term;
    std::vector<std::size_t> names;  // those that it reads, by their places in names()

    // An unknown result is not false.
    bool is_false(std::span<const Operand> values) const;
  };
  std::vector<Condition> conditions() const;

 private:
  std::shared_ptr<const Term> root_;
  TextList names_;
  TextList double_quoted_;
};

}  // namespace ksweep
