#include "report/winners_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Lists, such as a bare kernel's arguments, and parameters left empty would bury the rest.
std::string briefly(Values values) {
  std::erase_if(values, [](const auto& param) {
    return std::holds_alternative<TextList>(param.second) || to_text(param.second).empty();
  });
  return to_text(values);
}

std::string json_of(const BestSetting& best) {
  const Result& trial = best.trial;
  const auto text = [](const std::string& value) {
    return value.empty() ? "null" : to_json(Value(value));
  };
  const auto number = [](double value) { return value == 0 ? "null" : fmt::format("{}", value); };
  return fmt::format(
      R"({{"kernel":{},"variant":{},"device_name":{},"params":{},"problem":{},"block":{},)"
      R"("block_x":{},"block_y":{},"block_z":{},"grid":{},"threads":{},"ranks":{},"total_ms":{},)"
      R"("median_ms":{},"reuse":{},"cost":{},"flags":{},"function":{},"trial_id":{},)"
      R"("campaign_id":{}}})",
      text(trial.kernel), text(trial.variant), text(trial.device_name), trial.params_json,
      trial.question_json, text(to_text(best.block)), number(best.block.x), number(best.block.y),
      number(best.block.z), text(trial.grid_asked), number(trial.threads), trial.ranks,
      to_json(Value(trial.total.median)), to_json(Value(trial.run.median)), trial.reuse,
      number(trial.cost), to_json(Value(best.flags)), text(best.function), text(trial.trial_id),
      text(trial.campaign_id));
}

}  // namespace

void print_best_settings(std::FILE* out, std::span<const BestSetting> settings, Format format) {
  if (format == Format::json) {
    TextList objects(settings.size());
    std::ranges::transform(settings, objects.begin(), json_of);
    return fmt::print(out, "[{}]\n", join(objects, ",\n"));
  }
  const bool is_for_people = format != Format::csv;
  TableWriter table(out, format,
                    {"kernel", "problem", "device_name", "variant", "params", "block", "grid",
                     "threads", "ranks", "cost", is_for_people ? "total" : "total_ms", "trial_id"});
  table.hide_empty_columns();
  table.align_right({"total"});
  table.fit({.above = {"kernel", "problem", "device_name"}, .optional = {"trial_id"}});
  const auto above = [](unsigned count, unsigned usual) {
    return count > usual ? Cell(std::int64_t{count}) : Cell();
  };
  for (const BestSetting& best : settings) {
    const Result& trial = best.trial;
    table.add({trial.kernel, is_for_people ? briefly(best.problem) : trial.question_json,
               trial.device_name, trial.variant,
               is_for_people ? briefly(best.tuned) : trial.params_json, to_text(best.block),
               trial.grid_asked, above(trial.threads, 0), above(trial.ranks, is_for_people ? 1 : 0),
               trial.cost != 0 ? Cell(trial.cost) : Cell(),
               is_for_people ? Cell(format_time(trial.total.median)) : Cell(trial.total.median),
               trial.trial_id});
  }
  table.finish();
}

std::string flag_lines(std::span<const BestSetting> settings) {
  std::string lines;
  for (const BestSetting& best : settings) {
    TextList words(best.flags.size());
    std::ranges::transform(best.flags, words.begin(), shell_word);
    if (settings.size() > 1) {
      words.push_back(printable(
          fmt::format("# {} {} on {}", best.name, briefly(best.problem), best.trial.device_name)));
    }
    lines += join(words, " ") + '\n';
  }
  return lines;
}

}  // namespace ksweep
