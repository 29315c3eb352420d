#include "params.hpp"

#include <algorithm>

namespace ksweep::source {
namespace {

bool is_declared(std::string_view name) {
  constexpr std::string_view declared[] = {"file",      "function", "arguments", "size",
                                           "per_block", "shared",   "reference", "defines",
                                           "options",   "compiler", "work"};
  return std::ranges::count(declared, name) > 0;
}

std::string text_of(const ksweep_value& value) {
  if (value.type == KSWEEP_TEXT_LIST)
    fail("the parameter ", value.name, " cannot be a list of lists");
  if (value.type == KSWEEP_TEXT) return value.text;
  if (value.type != KSWEEP_REAL) return std::to_string(value.integer);
  // As a macro 2.0 must stay a real beside 2.5, or 1 / X would truncate.
  const std::string text = to_text(value.real);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

}  // namespace

bool is_block_side(std::string_view name) { return std::ranges::count(block_sides, name) > 0; }

Names names_of(const Context& context, Names names) {
  for (const ksweep_value& param : context.params()) {
    if (!is_declared(param.name)) names.values[param.name] = text_of(param);
  }
  return names;
}

void set_block(Names& names, Shape block) {
  names.values["block_x"] = std::to_string(block.x);
  names.values["block_y"] = std::to_string(block.y);
  names.values["block_z"] = std::to_string(block.z);
}

std::vector<std::uint64_t> size_of(const Context& context, const Names& names) {
  std::vector<std::uint64_t> size;
  for (const std::string& side : context.list("size")) size.push_back(evaluate_count(side, names));
  if (size.size() > 3) fail("size has at most three sides: x, y and z");
  return size;
}

std::optional<Work> work_of(const Context& context, const Names& names) {
  Texts words = split_words(context.text("work"));
  if (words.empty()) return std::nullopt;
  const std::string unit = words.back();
  words.pop_back();
  if (words.empty() || !is_name(unit) || names.values.contains(unit)) {
    fail("write work as an amount and a unit, as in \"2 * n^3 flop\"");
  }
  return Work{static_cast<double>(evaluate(join(words, " "), names)), unit};
}

}  // namespace ksweep::source
