#include "cli/filters.hpp"

#include <fmt/core.h>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/shape.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

Condition with_param(const std::string& setting) {
  const auto [name, text] = name_and_value("set", setting);
  Cell number;
  if (const auto real = to_real(text)) number = *real;
  if (const auto integer = to_integer(text)) number = *integer;
  // The type of a boolean is its name.
  return {
      "EXISTS (SELECT 1 FROM json_each(params) p WHERE p.key = ? AND (p.value IN (?, ?) OR "
      "p.type IN ('true', 'false') AND p.type = ?))",
      {name, text, number, text}};
}

Condition with_block(const std::string& text) {
  const std::optional<Shape> block = parse_shape(text);
  if (!block)
    throw UsageError(fmt::format("--block takes a shape such as 256 or 16x16, not '{}'", text));
  return {"(block_x, block_y, block_z) = (?, ?, ?)",
          {std::int64_t{block->x}, std::int64_t{block->y}, std::int64_t{block->z}}};
}

}  // namespace

std::vector<Option> with_filter_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"kernel", "K", "only this kernel"},
                  {"variant", "V", "only this variant"},
                  {"device", "D", "only on cpu, gpu, cuda:N, or a model such as H200"},
                  {"block", "SHAPE", "only this block"},
                  {"threads", "N", "only this many CPU threads"},
                  {"ranks", "N", "only this many ranks"},
                  {"set", "NAME=VALUE", "only where a parameter has this value", true}});
  return options;
}

Condition chosen_settings(const Arguments& arguments) {
  Condition trials;
  for (const char* name : {"variant", "device"}) {
    if (const auto value = arguments.one(name)) trials.add(*trials_with(name, *value));
  }
  if (const auto block = arguments.one("block")) trials.add(with_block(*block));
  for (const char* name : {"threads", "ranks"}) {
    if (!arguments.has(name)) continue;
    trials.add({std::string(name) + " = ?",
                {static_cast<std::int64_t>(count_option(arguments, name, 0))}});
  }
  for (const std::string& setting : arguments.all("set")) trials.add(with_param(setting));
  return trials;
}

std::string known_kernel(const Connection& database, const std::string& name) {
  if (database.integer("SELECT 1 FROM results WHERE kernel = ?", {name}) != 0) return name;
  throw UsageError(
      fmt::format("{} has no trial of the kernel '{}'; {}", database.path(), name,
                  suggest(name, database.texts("SELECT DISTINCT kernel FROM results"))));
}

Condition chosen_trials(const Connection& database, const Arguments& arguments) {
  Condition trials = chosen_settings(arguments);
  if (const auto kernel = arguments.one("kernel")) {
    trials.add(*trials_with("kernel", known_kernel(database, *kernel)));
  }
  return trials;
}

std::optional<double> chosen_threshold(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.one("threshold");
  if (!text) return std::nullopt;
  const bool is_percent = text->ends_with('%');
  const double number = to_real(text->substr(0, text->size() - (is_percent ? 1 : 0))).value_or(-1);
  // A bare 5 is more likely a slip than a wish to ignore anything under six times as slow.
  if (number < 0 || (!is_percent && number >= 1)) {
    throw UsageError(fmt::format(
        "--threshold takes a percentage such as 5%, or a fraction below 1 such as 0.05, not '{}'",
        *text));
  }
  return is_percent ? number / 100 : number;
}

}  // namespace ksweep
