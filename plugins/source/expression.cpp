#include "expression.hpp"

#include <charconv>
#include <cmath>
#include <ksweep/sdk/failure.hpp>

#include "support/expression.hpp"
#include "text.hpp"

namespace ksweep::source {
namespace {

// A value is arithmetic on numbers, as "4 * 1024" is, or else a word.
Operand operand_of(const std::string& value) {
  try {
    const Expression expression(value);
    const Operand result = expression.names().empty() ? expression.evaluate({}) : Operand();
    if (!is_unknown(result)) return number_of(result);
  } catch (const ExpressionError&) {
    return std::string_view(value);
  }
  return std::string_view(value);
}

Operand value_of(const std::string& name, const Names& names) {
  if (const auto found = names.values.find(name); found != names.values.end()) {
    return operand_of(found->second);
  }
  Texts known;
  for (const auto& entry : names.values) known.push_back(entry.first);
  if (known.empty()) throw ExpressionError(name + " is no number and no parameter");
  throw ExpressionError(name + " has no value here (known: " + join(known, ", ") +
                        "); add it to params, and to no `tune` if an array depends on it");
}

}  // namespace

Number evaluate(std::string_view text, const Names& names) {
  try {
    const Expression expression(text);
    std::vector<Operand> values;
    for (const std::string& name : expression.names()) values.push_back(value_of(name, names));
    const Operand result = expression.evaluate(values);
    if (is_unknown(result)) throw ExpressionError("the value is not finite");
    return number_of(result);
  } catch (const ExpressionError& error) {
    fail("in '", text.substr(0, 200), "': ", error.what());
  }
}

std::uint64_t evaluate_count(std::string_view expression, const Names& names) {
  const Number value = evaluate(expression, names);
  if (value < 0 || value > 0x1p56L || value != std::floor(value)) {
    fail("'", expression, "' is ", to_text(value), ", not a whole number from 0 to 2^56",
         value != std::floor(value) ? "; round it with ceil() or floor()" : "");
  }
  return static_cast<std::uint64_t>(value);
}

std::string to_text(Number number) {
  if (number == std::floor(number) && std::abs(number) < 0x1p63L) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), static_cast<double>(number)).ptr};
}

}  // namespace ksweep::source
