#include "params.hpp"

#include <array>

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
  return value.type == KSWEEP_REAL ? to_text(value.real) : std::to_string(value.integer);
}

}  // namespace

Names names_of(const Context& context, Names names) {
  for (const ksweep_value& param : context.params()) {
    if (!is_declared(param.name)) names.values[param.name] = text_of(param);
  }
  if (const ksweep_shape block = context.raw().block; block.x != 0) {
    names.values["block_x"] = std::to_string(block.x);
    names.values["block_y"] = std::to_string(block.y);
    names.values["block_z"] = std::to_string(block.z);
  }
  return names;
}

std::map<std::string, std::string> macros_of(const Context& trial, const Names& names) {
  std::map<std::string, std::string> macros;
  for (const ksweep_value& param : trial.params()) {
    if (!is_in_capitals(param.name)) continue;
    std::string& value = macros[param.name] = text_of(param);
    // 2.0 must stay a real beside 2.5, or 1 / X would truncate.
    if (param.type == KSWEEP_REAL && value.find_first_of(".en") == std::string::npos) value += ".0";
  }
  for (const std::string& define : trial.list("defines")) {
    const std::size_t equals = define.find('=');
    if (equals == std::string::npos) fail("write '", define, "' in defines as NAME = EXPRESSION");
    const std::string name(trim(define.substr(0, equals)));
    if (!macros.emplace(name, to_text(evaluate(define.substr(equals + 1), names))).second) {
      fail("the macro ", name, " is given twice");
    }
  }
  for (const auto& [name, value] : macros) {
    if (!is_name(name) || value.find_first_of("\r\n") != std::string::npos ||
        value.ends_with('\\')) {
      fail("'", name, "' cannot be a macro: it needs a C name, and a value on one line");
    }
  }
  return macros;
}

std::vector<std::uint64_t> size_of(const Context& context, const Names& names) {
  std::vector<std::uint64_t> size;
  for (const std::string& side : context.list("size")) size.push_back(evaluate_count(side, names));
  if (size.size() > 3) fail("size has at most three sides: x, y and z");
  return size;
}

Shape covering_grid(const std::vector<std::uint64_t>& size, Shape block, const Texts& per_block,
                    const Names& names) {
  if (per_block.size() > size.size()) fail("per_block has more sides than size");
  if (size.empty()) return {};
  const std::array<std::uint64_t, 3> threads{block.x, block.y, block.z};
  std::array<unsigned, 3> blocks{1, 1, 1};
  for (std::size_t i = 0; i < size.size(); ++i) {
    const std::uint64_t items =
        i < per_block.size() ? evaluate_count(per_block[i], names) : threads.at(i);
    if (items == 0) fail("'", per_block[i], "' in per_block is 0");
    const std::uint64_t needed = std::max<std::uint64_t>((size[i] + items - 1) / items, 1);
    if (needed > INT32_MAX) skip("the size needs ", needed, " blocks; a grid holds 2^31-1");
    blocks.at(i) = static_cast<unsigned>(needed);
  }
  return {blocks[0], blocks[1], blocks[2]};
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
