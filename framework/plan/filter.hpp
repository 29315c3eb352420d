// A sweep's `where`.
#pragma once

#include <optional>

#include "plan/experiment.hpp"
#include "support/expression.hpp"

namespace ksweep {

// Throws InputError.
class Filter {
 public:
  Filter(const Written& expression, const TextList& columns);

  // A column is unknown until it is set, and keeps its value between evaluations.
  void set(std::size_t column, const std::optional<Value>& value);
  // An unknown result accepts, so that a condition on the block does not remove the CPU's trials.
  bool accepts() const;

 private:
  int line_;
  std::vector<Expression::Condition> conditions_;
  std::vector<std::size_t> column_of_name_;
  TextList texts_;
  std::vector<Operand> values_;
};

}  // namespace ksweep
