#include "report/comparison_text.hpp"

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "report/ranking.hpp"
#include "report/series.hpp"
#include "report/total.hpp"
#include "report/trial_cells.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// "a" if both sides agree, else "a -> b".
template <class Describe>
std::string from_to(const Match& match, const Describe& describe) {
  std::string latest = std::invoke(describe, match.example());
  if (match.before.empty() || std::invoke(describe, match.before.back()) == latest) return latest;
  return std::invoke(describe, match.before.back()) + " -> " + latest;
}

// Of the latest trial of each side.
bool has_preparation(const Comparison& comparison) {
  const Match& match = comparison.match;
  return is_charged(match.example()) || (!match.before.empty() && is_charged(match.before.back()));
}

std::string run_text(const Result& trial) {
  return is_timed(trial) ? format_time(trial.run.median) : "none";
}

std::string prepare_text(const Result& trial) {
  return is_charged(trial) ? format_time(prepare_ms(trial)) : trial.preparation ? "0" : "unknown";
}

std::string ratio_text(double ratio) { return ratio > 0 ? fmt::format("{:.3f}", ratio) : ""; }

// Names only the parameters that a variant was run with several values of. The others, such as an
// external program's command and patterns, would bury the rest.
class SettingNames {
 public:
  explicit SettingNames(const std::vector<Comparison>& comparisons) {
    for (const Comparison& comparison : comparisons) {
      for (const auto* side : {&comparison.match.before, &comparison.match.after}) {
        if (side->empty()) continue;
        const Result& trial = side->back();
        for (const auto& [name, value] : tuned_in(trial)) values_[key(trial, name)].insert(value);
      }
    }
  }

  std::string operator()(Result trial) const {
    Values params = tuned_in(trial);
    std::erase_if(
        params, [&](const auto& param) { return values_.at(key(trial, param.first)).size() < 2; });
    trial.params_json = "{}";
    return std::string(trim(params_text(params) + " " + describe_setting(trial)));
  }

 private:
  static Values tuned_in(const Result& trial) {
    return values_from_json(speed_params(trial.params_json, trial.question_json));
  }
  static TextList key(const Result& trial, const std::string& name) {
    return {trial.kernel, trial.variant, trial.question_id, name};
  }

  std::map<TextList, std::set<Value>> values_;
};

std::string problem_text(const Result& trial) {
  Values params = values_from_json(trial.question_json);
  std::erase_if(params, [](const auto& param) { return to_text(param.second).empty(); });
  return std::string(trim(trial.kernel + " " + params_text(params)));
}

Row row_for_people(const Comparison& comparison, const SettingNames& setting) {
  const auto& [match, change, ratio_with_transfers, notes] = comparison;
  const auto time = [](double ms) { return ms > 0 ? format_time(ms) : ""; };
  const bool has_repeats = match.before.size() > 1 || match.after.size() > 1;
  return {problem_text(match.example()),
          from_to(match, &Result::device_name),
          from_to(match, &Result::variant),
          from_to(match, setting),
          has_repeats ? fmt::format("{}:{}", match.before.size(), match.after.size()) : "",
          time(change.old_ms),
          time(change.new_ms),
          ratio_text(change.ratio),
          change.ratio > 0 ? fmt::format("{:.3f} to {:.3f}", change.low, change.high) : "",
          ratio_text(ratio_with_transfers),
          has_preparation(comparison) ? from_to(match, run_text) : "",
          has_preparation(comparison) ? from_to(match, prepare_text) : "",
          std::string(name_of(change.verdict)),
          join(notes, "; ")};
}

Row row_for_programs(const Comparison& comparison) {
  const auto& [match, change, ratio_with_transfers, notes] = comparison;
  const auto preparation = [](const std::vector<Result>& side) {
    return side.empty() ? Cell() : prepare_cell(side.back());
  };
  Row row = setting_cells(match.example());
  row.insert(row.end(), {std::string(name_of(change.verdict)), or_null(change.ratio),
                         or_null(change.low), or_null(change.high), or_null(change.old_ms),
                         or_null(change.new_ms), std::ssize(match.before), std::ssize(match.after),
                         or_null(match.before.empty() ? "" : match.before.back().trial_id),
                         or_null(match.after.empty() ? "" : match.after.back().trial_id),
                         or_null(join(notes, "; ")), or_null(ratio_with_transfers),
                         preparation(match.before), preparation(match.after)});
  return row;
}

void print_comparisons_for_people(std::FILE* out, const std::vector<Comparison>& comparisons,
                                  Format format) {
  const TextList columns{"problem", "device",  "variant", "setting",  "runs",
                         "old",     "new",     "new/old", "interval", "with transfers",
                         "run",     "prepare", "verdict", "note"};
  TableWriter table(out, format, columns);
  table.align_right({"old", "new", "new/old", "with transfers"});
  table.hide_empty_columns();
  table.fit({.above = {"problem", "device"},
             .optional = {"interval", "runs", "run", "prepare"},
             .note = "note"});
  const SettingNames setting(comparisons);
  for (const Comparison& comparison : comparisons) table.add(row_for_people(comparison, setting));
  table.finish();
}

}  // namespace

void print_comparisons(std::FILE* out, const std::vector<Comparison>& comparisons, Format format) {
  if (is_for_people(format)) return print_comparisons_for_people(out, comparisons, format);
  TableWriter table(
      out, format,
      after_setting_columns({"verdict", "ratio", "ratio_low", "ratio_high", "old_ms", "new_ms",
                             "old_runs", "new_runs", "old_trial", "new_trial", "note",
                             "ratio_with_transfers", "old_prepare_ms", "new_prepare_ms"}));
  for (const Comparison& comparison : comparisons) table.add(row_for_programs(comparison));
  table.finish();
}

std::string count_verdicts(const std::vector<Comparison>& comparisons) {
  std::map<Verdict, std::size_t> counts;
  double sum_of_logs = 0;
  double logs_with_transfers = 0;
  double ratios = 0;
  bool has_transfers = false;
  for (const Comparison& comparison : comparisons) {
    ++counts[comparison.change.verdict];
    if (comparison.change.ratio == 0) continue;
    sum_of_logs += std::log(comparison.change.ratio);
    const bool spans_devices = comparison.ratio_with_transfers > 0;
    logs_with_transfers +=
        std::log(spans_devices ? comparison.ratio_with_transfers : comparison.change.ratio);
    has_transfers = has_transfers || spans_devices;
    ++ratios;
  }
  TextList parts;
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  std::string text = plural(comparisons.size(), "comparison") + ": " + join(parts, ", ");
  if (ratios > 1)
    text += fmt::format(". Geometric mean of new/old: {:.3f}", std::exp(sum_of_logs / ratios));
  if (ratios > 1 && has_transfers)
    text += fmt::format(", and {:.3f} with transfers", std::exp(logs_with_transfers / ratios));
  return text;
}

}  // namespace ksweep
