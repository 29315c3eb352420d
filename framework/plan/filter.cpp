#include "plan/filter.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

namespace ksweep {
namespace {

// As in SQL, case matters only where it tells two names apart.
std::size_t column_of(const std::string& name, const TextList& columns) {
  auto found = std::ranges::find(columns, name);
  if (found == columns.end()) {
    found = std::ranges::find_if(columns, [&](const std::string& column) {
      return strcasecmp(column.c_str(), name.c_str()) == 0;
    });
  }
  if (found != columns.end()) return found - columns.begin();
  throw ExpressionError(fmt::format("there is no parameter {}; {}; text goes in single quotes",
                                    name, suggest(name, columns)));
}

}  // namespace

Filter::Filter(const Written& expression, const TextList& columns)
    : line_(expression.line), texts_(columns.size()) {
  try {
    const Expression parsed(expression.text());
    for (const std::string& text : parsed.double_quoted()) {
      if (std::ranges::count(columns, text) == 0) continue;
      throw ExpressionError(fmt::format(
          R"("{0}" is ambiguous; write `{0}` for the parameter, or '{0}' for the text)", text));
    }
    for (const std::string& name : parsed.names()) {
      column_of_name_.push_back(column_of(name, columns));
    }
    conditions_ = parsed.conditions();
    values_.resize(column_of_name_.size());
  } catch (const ExpressionError& error) {
    throw InputError(line_, std::string("where: ") + error.what());
  }
}

void Filter::set(std::size_t column, const std::optional<Value>& value) {
  Operand operand;
  if (!value) {
    operand = {};
  } else if (const auto* integer = std::get_if<std::int64_t>(&*value)) {
    operand = *integer;
  } else if (const auto* real = std::get_if<double>(&*value)) {
    operand = real_operand(*real);
  } else if (const auto* flag = std::get_if<bool>(&*value)) {
    operand = std::int64_t{*flag ? 1 : 0};
  } else {
    operand = std::string_view(texts_[column] = to_text(*value));
  }
  for (std::size_t name = 0; name < values_.size(); ++name) {
    if (column_of_name_[name] == column) values_[name] = operand;
  }
}

bool Filter::accepts() const {
  try {
    return std::ranges::none_of(conditions_,
                                [&](const auto& condition) { return condition.is_false(values_); });
  } catch (const ExpressionError& error) {
    throw InputError(line_, std::string("where: ") + error.what());
  }
}

}  // namespace ksweep
