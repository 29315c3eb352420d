#include "plan/restriction.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

namespace ksweep {
namespace {

using Source = Restriction::Binding::Source;

// Case matters only where it tells two names apart. Kernel Tuner's names for the block work too.
std::string known_name(const std::string& name, const TextList& known) {
  if (std::ranges::count(known, name) != 0) return name;
  for (const std::string& other : known) {
    if (strcasecmp(other.c_str(), name.c_str()) == 0) return other;
  }
  for (const std::string side : {"x", "y", "z"}) {
    if (name == "block_size_" + side) return "block_" + side;
  }
  throw ExpressionError(fmt::format("there is no parameter {}; {}; text goes in single quotes",
                                    name, suggest(name, known)));
}

InputError fault_at(int line, const ExpressionError& error) {
  return {line, std::string("where: ") + error.what()};
}

}  // namespace

Where::Where(const Written& text, const TextList& known) : line(text.line) {
  if (trim(text.text()).empty()) return;
  try {
    const Expression expression(text.text());
    for (const std::string& quoted : expression.double_quoted()) {
      if (std::ranges::count(known, quoted) == 0) continue;
      throw ExpressionError(fmt::format(
          R"("{0}" is ambiguous; write `{0}` for the parameter, or '{0}' for the text)", quoted));
    }
    for (const std::string& name : expression.names()) names.push_back(known_name(name, known));
    conditions = expression.conditions();
  } catch (const ExpressionError& error) {
    throw fault_at(line, error);
  }
}

Restriction::Restriction(const Where& where, std::vector<Binding> bindings)
    : line_(where.line), bindings_(std::move(bindings)) {
  const auto is_local = [this](std::size_t name) {
    return bindings_[name].source != Source::values;
  };
  for (const Condition& condition : where.conditions) {
    (std::ranges::any_of(condition.names, is_local) ? local_ : portable_).push_back(condition);
  }
}

std::vector<Constraint> Restriction::constraints(const PlaceOf& place_of) const {
  std::vector<Constraint> all;
  const auto add = [&](const Condition& condition, const PlaceOf& placing) {
    Constraint& constraint = all.emplace_back();
    for (const std::size_t name : condition.names) {
      std::ranges::copy(bindings_[name].dimensions, std::back_inserter(constraint.dimensions));
    }
    constraint.allows = [this, &condition, placing](const Coordinates& at) {
      return allows(condition, at, placing ? placing(at) : TrialPlace{});
    };
  };
  for (const Condition& condition : portable_) add(condition, nullptr);
  if (!place_of) return all;
  for (const Condition& condition : local_) add(condition, place_of);
  return all;
}

bool Restriction::allows_anywhere(const Coordinates& at) const {
  return std::ranges::all_of(portable_,
                             [&](const Condition& each) { return allows(each, at, {}); });
}

bool Restriction::allows_at(const Coordinates& at, const TrialPlace& place) const {
  return std::ranges::all_of(local_,
                             [&](const Condition& each) { return allows(each, at, place); });
}

bool Restriction::allows(const Condition& condition, const Coordinates& at,
                         const TrialPlace& place) const {
  thread_local std::vector<Operand> values;
  values.resize(bindings_.size());
  for (const std::size_t name : condition.names) {
    const Binding& binding = bindings_[name];
    if (binding.source == Source::values) {
      values[name] = binding.values[binding.dimensions.empty() ? 0 : at[binding.dimensions[0]]];
    } else if (binding.source == Source::device) {
      values[name] = place.device;
    } else {
      values[name] = place.threads != 0 ? Operand(std::int64_t{place.threads}) : Operand();
    }
  }
  try {
    return !condition.is_false(values);
  } catch (const ExpressionError& error) {
    throw fault_at(line_, error);
  }
}

Operand operand_of(const Value& value, std::deque<std::string>& texts) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return *integer;
  if (const auto* real = std::get_if<double>(&value)) return real_operand(*real);
  if (const auto* flag = std::get_if<bool>(&value)) return std::int64_t{*flag ? 1 : 0};
  const auto* text = std::get_if<std::string>(&value);
  return std::string_view(text != nullptr ? *text : texts.emplace_back(to_text(value)));
}

}  // namespace ksweep
