#include "support/expression.hpp"

#include <set>

#include "support/expression_parser.hpp"

namespace ksweep {
namespace {

using Kind = Term::Kind;

Operand value_of(const Term& term, std::span<const Operand> values);

// One part that is `decisive` settles it, even if others are unknown.
Operand connect(const Term& term, std::span<const Operand> values, bool decisive) {
  bool is_known = true;
  for (const auto& part : term.parts) {
    const Operand value = value_of(*part, values);
    if (is_unknown(value)) {
      is_known = false;
    } else if (is_true(value) == decisive) {
      return std::int64_t{decisive ? 1 : 0};
    }
  }
  return is_known ? Operand(std::int64_t{decisive ? 0 : 1}) : Operand();
}

Operand call(const Term& term, std::span<const Operand> values) {
  Function::Arguments arguments;
  for (std::size_t i = 0; i < term.parts.size(); ++i) {
    arguments.at(i) = value_of(*term.parts[i], values);
    if (is_unknown(arguments.at(i))) return {};
  }
  return term.function->apply(arguments);
}

Operand value_of(const Term& term, std::span<const Operand> values) {
  switch (term.kind) {
    case Kind::number:
      return term.number;
    case Kind::text:
      return std::string_view(term.text);
    case Kind::name:
      return values[term.name];
    case Kind::call:
      return call(term, values);
    case Kind::all:
      return connect(term, values, false);
    case Kind::any:
      return connect(term, values, true);
    case Kind::is_unknown:
      return std::int64_t{is_unknown(value_of(*term.parts[0], values)) ? 1 : 0};
    case Kind::choice:
      break;
  }
  const Operand condition = value_of(*term.parts[0], values);
  return value_of(*term.parts[!is_unknown(condition) && is_true(condition) ? 1 : 2], values);
}

// Most restrictions are arithmetic on integers, which is several times as quick without operands.
// False for any other.
bool integer_of(const Term& term, std::span<const Operand> values, std::int64_t& result) {
  if (term.kind == Kind::number || term.kind == Kind::name) {
    const auto* integer =
        std::get_if<std::int64_t>(term.kind == Kind::name ? &values[term.name] : &term.number);
    if (integer != nullptr) result = *integer;
    return integer != nullptr;
  }
  if (term.kind == Kind::call) {
    std::int64_t right = 0;
    return term.function->apply_to_integers != nullptr &&
           integer_of(*term.parts[0], values, result) &&
           integer_of(*term.parts[1], values, right) &&
           term.function->apply_to_integers(result, right, result);
  }
  if (term.kind != Kind::all && term.kind != Kind::any) return false;
  const bool decisive = term.kind == Kind::any;
  bool is_settled = false;
  for (auto part = term.parts.begin(); !is_settled && part != term.parts.end(); ++part) {
    if (!integer_of(**part, values, result)) return false;
    is_settled = (result != 0) == decisive;
  }
  result = is_settled == decisive ? 1 : 0;
  return true;
}

void collect_names(const Term& term, std::set<std::size_t>& names) {
  if (term.kind == Kind::name) names.insert(term.name);
  for (const auto& part : term.parts) collect_names(*part, names);
}

void collect_conditions(const std::shared_ptr<const Term>& term,
                        std::vector<Expression::Condition>& conditions) {
  if (term->kind == Kind::all) {
    for (const auto& part : term->parts) collect_conditions(part, conditions);
    return;
  }
  std::set<std::size_t> names;
  collect_names(*term, names);
  conditions.push_back({term, {names.begin(), names.end()}});
}

}  // namespace

Expression::Expression(std::string_view text) {
  root_ = parse_expression(text, names_, double_quoted_);
}

Operand Expression::evaluate(std::span<const Operand> values) const {
  return value_of(*root_, values);
}

bool Expression::Condition::is_false(std::span<const Operand> values) const {
  if (std::int64_t integer = 0; integer_of(*term, values, integer)) return integer == 0;
  const Operand value = value_of(*term, values);
  return !is_unknown(value) && !is_true(value);
}

std::vector<Expression::Condition> Expression::conditions() const {
  std::vector<Condition> conditions;
  collect_conditions(root_, conditions);
  return conditions;
}

}  // namespace ksweep
