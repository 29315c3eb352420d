#include "plan/toml_axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

[[noreturn]] void refuse_length(const std::string& name, int line) {
  throw InputError(line, fmt::format("{} has too many values: an axis has at most a million; "
                                     "use a larger step",
                                     name));
}

Written range_number(const toml::table& range, const char* key) {
  const toml::node* node = range.get(key);
  if (node == nullptr) {
    throw InputError(line_of(range), fmt::format("the range has no '{}'; write "
                                                 "{{ from = 1, to = 64, times = 2 }}",
                                                 key));
  }
  Written number = read_scalar(*node, key);
  if (!to_real(number.value)) {
    throw InputError(number.line,
                     fmt::format("'{}' must be a number, not {}", key, to_json(number.value)));
  }
  return number;
}

// 0.1 + 0.2 should be the 0.3 that the user would have written.
double tidied(double real) { return *to_real(fmt::format("{:.14g}", real)); }

// Just past the string that starts at `start`, or the end of the text.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const std::string mark = text.substr(start).starts_with(triple) ? triple : triple.substr(2);
  for (std::size_t i = start + mark.size(); i < text.size(); ++i) {
    if (text[i] == '\\' && quote == '"') {
      ++i;
    } else if (text.substr(i).starts_with(mark)) {
      return mark == triple ? std::min(text.find_first_not_of(quote, i), text.size()) : i + 1;
    }
  }
  return text.size();
}

// toml++ recurses for each part of a dotted key, with no limit.
void require_shallow_keys(std::string_view text) {
  constexpr int most_parts = 16;
  int parts = 1;
  for (std::size_t i = 0; i < text.size();) {
    const char next = text[i];
    if (next == '\n' || next == '=' || next == ',') parts = 1;
    if (next == '.' && ++parts > most_parts) {
      throw InputError(
          static_cast<int>(std::ranges::count(text.substr(0, i), '\n')) + 1,
          fmt::format("a key has at most {} dotted parts; if this is text, put it in quotes",
                      most_parts));
    }
    i = next == '#'                   ? text.find('\n', i)
        : next == '"' || next == '\'' ? end_of_string(text, i)
                                      : i + 1;
  }
}

}  // namespace

toml::table parse_toml(const std::string& text) {
  require_shallow_keys(text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(std::max(static_cast<int>(error.source().begin.line), 1),
                     fmt::format("not valid TOML: {}", error.description()));
  }
}

const toml::table& table_of(const toml::node& node, const std::string& name, const char* example) {
  if (node.is_table()) return *node.as_table();
  throw InputError(line_of(node), fmt::format("{} must be a table, as in {}", name, example));
}

void require_known_keys(const toml::table& table, const std::string& where, const TextList& known) {
  for (const auto& [key, node] : table) {
    if (std::ranges::find(known, key.str()) != known.end()) continue;
    throw InputError(line_of(node), fmt::format("unknown key '{}' {}; {}", key.str(), where,
                                                suggest(key.str(), known)));
  }
}

Written read_scalar(const toml::node& node, const std::string& name) {
  const int line = line_of(node);
  if (node.is_integer()) return {node.as_integer()->get(), line};
  if (node.is_floating_point()) return {node.as_floating_point()->get(), line};
  if (node.is_boolean()) return {node.as_boolean()->get(), line};
  if (!node.is_string()) {
    throw InputError(line, fmt::format("{} takes one number, text in quotes, true or false", name));
  }
  const std::string& text = node.as_string()->get();
  if (text.find('\0') != std::string::npos) {
    throw InputError(line, fmt::format("{} holds a NUL character; remove it", name));
  }
  return {text, line};
}

Written read_text(const toml::node& node, const std::string& name) {
  if (node.is_string()) return read_scalar(node, name);
  throw InputError(line_of(node), fmt::format("{} must be one text in quotes", name));
}

Axis AxisReader::read(const toml::node& node, const std::string& name) {
  Axis axis{name, {}, line_of(node)};
  if (node.is_array()) {
    for (const toml::node& item : *node.as_array()) add_item(axis, item);
  } else {
    add_item(axis, node);
  }
  return axis;
}

Axis AxisReader::read_filled(const toml::node& node, const std::string& name) {
  Axis axis = read(node, name);
  if (axis.values.empty()) {
    throw InputError(axis.line, fmt::format("{} is an empty list, which leaves no trials; give a "
                                            "value or leave it out",
                                            name));
  }
  return axis;
}

Axis AxisReader::read_shapes(const toml::node& node, const std::string& name) {
  const toml::table* table = node.as_table();
  if (table == nullptr || table->contains("from") || table->contains("to")) {
    return read_filled(node, name);
  }
  require_known_keys(*table, "in " + name, {"x", "y", "z"});
  const auto extents = [&](const char* key) {
    const toml::node* given = table->get(key);
    return given != nullptr ? read_filled(*given, name + "." + key).values
                            : std::vector<Written>{{std::int64_t{1}}};
  };
  const std::array sides{extents("x"), extents("y"), extents("z")};
  Axis axis{name, {}, line_of(node)};
  if (sides[0].size() * sides[1].size() * sides[2].size() > most_trials) {
    refuse_length(name, axis.line);
  }
  for (const Written& x : sides[0]) {
    for (const Written& y : sides[1]) {
      for (const Written& z : sides[2]) {
        add(axis, {join({x.text(), y.text(), z.text()}, "x"), axis.line});
      }
    }
  }
  return axis;
}

void AxisReader::add(Axis& axis, Written value) {
  if (axis.values.size() == most_trials || ++values_in_file_ > 4 * most_trials) {
    refuse_length(axis.name, value.line);
  }
  axis.values.push_back(std::move(value));
}

void AxisReader::add_item(Axis& axis, const toml::node& node) {
  if (node.is_table()) {
    add_range(axis, *node.as_table());
  } else if (node.is_array()) {
    TextList list;
    for (const toml::node& item : *node.as_array()) {
      list.push_back(read_scalar(item, axis.name).text());
    }
    add(axis, {list, line_of(node)});
  } else {
    add(axis, read_scalar(node, axis.name));
  }
}

void AxisReader::add_range(Axis& axis, const toml::table& range) {
  require_known_keys(range, "in a range", {"from", "to", "step", "times"});
  const int line = line_of(range);
  const bool multiplies = range.contains("times");
  if (multiplies && range.contains("step")) {
    throw InputError(line, "a range takes 'step' or 'times', not both");
  }
  const Value from = range_number(range, "from").value;
  const Value to = range_number(range, "to").value;
  Value by = std::int64_t{1};
  if (multiplies || range.contains("step")) {
    by = range_number(range, multiplies ? "times" : "step").value;
  }

  const double first = *to_real(from);
  const double last = *to_real(to);
  const double change = *to_real(by);
  if (multiplies && (first <= 0 || last <= 0 || change <= 0)) {
    throw InputError(line, "with 'times', all of a range's numbers must be above 0");
  }
  const double steps =
      multiplies ? std::log(last / first) / std::log(change) : (last - first) / change;
  if (change == (multiplies ? 1 : 0) || steps < 0) {
    throw InputError(line, fmt::format("the range of {} never gets from {} to {}; change its '{}'",
                                       axis.name, first, last, multiplies ? "times" : "step"));
  }
  if (steps >= most_trials) refuse_length(axis.name, line);
  if (to_integer(from) && to_integer(to) && to_integer(by)) {
    add_progression(axis, line, *to_integer(from), *to_integer(to), *to_integer(by), multiplies);
  } else {
    add_progression(axis, line, first, last, change, multiplies);
  }
}

template <class Number>
void AxisReader::add_progression(Axis& axis, int line, Number from, Number to, Number by,
                                 bool multiplies) {
  const bool rises = by > (multiplies ? 1 : 0);
  Number value = from;
  for (double index = 1; rises ? value <= to : value >= to; ++index) {
    add(axis, {value, line});
    if constexpr (std::is_integral_v<Number>) {
      if (multiplies ? __builtin_mul_overflow(value, by, &value)
                     : __builtin_add_overflow(value, by, &value)) {
        return;
      }
    } else {
      const double next = multiplies ? from * std::pow(by, index) : from + index * by;
      if (!std::isfinite(next)) return;
      value = !multiplies && std::abs(next) < 1e-9 * std::abs(by) ? 0 : tidied(next);
    }
  }
}

}  // namespace ksweep
