#include "report/html/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/json.hpp"
#include "report/html/markup.hpp"
#include "report/noise.hpp"
#include "report/ranking_text.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

constexpr double usual_precision = 0.01;

// Variant, device and the device's model: shards may give one label to different models.
using Identity = std::tuple<std::string, std::string, std::string>;
using Keys = std::map<Identity, Key>;

Identity identity_of(const Result& result) {
  return {result.variant, result.device, result.device_name};
}

// A name says no more than it takes to tell a kernel's competitors apart.
void assign_keys(Keys& keys) {
  std::map<std::string, int> of_variant;
  std::map<std::pair<std::string, std::string>, int> on_device;
  for (const auto& [identity, key] : keys) {
    ++of_variant[std::get<0>(identity)];
    ++on_device[{std::get<0>(identity), std::get<1>(identity)}];
  }
  for (std::size_t index = 0; auto& [identity, key] : keys) {
    const auto& [variant, device, model] = identity;
    key = {variant, style_number(index++)};
    if (of_variant[variant] > 1) key.name += " on " + device;
    if (on_device[{variant, device}] > 1) key.name += " (" + model + ")";
  }
}

Question question_of(const Ranking& ranking, const Keys& keys) {
  const Result& any = ranking.rows.front().result;
  Question question{&ranking, any.kernel, values_from_json(any.question_json)};
  std::vector<const Ranked*> trials;
  trials.reserve(ranking.rows.size());
  for (const Ranked& row : ranking.rows) trials.push_back(&row);
  std::ranges::stable_sort(trials, {},
                           [](const Ranked* trial) { return standing_of(trial->result); });
  std::map<Identity, std::size_t> places;
  for (const Ranked* trial : trials) {
    const Identity identity = identity_of(trial->result);
    if (!places.contains(identity)) {
      if (!is_timed(trial->result)) continue;
      places[identity] = question.competitors.size();
      question.competitors.push_back({keys.at(identity)});
    }
    question.competitors[places[identity]].trials.push_back(trial);
  }
  return question;
}

double precision_of(const Origins& origins) {
  if (origins.measures_json.empty()) return usual_precision;
  const Values measure = values_from_json(origins.measures_json.front());
  const auto stated = measure.find("precision");
  return stated == measure.end() ? usual_precision
                                 : as_number(stated->second).value_or(usual_precision);
}

}  // namespace

Study::Study(Connection connection, std::string campaign, const Condition& trials,
             std::size_t most_rows)
    : database(std::move(connection)),
      campaign_id(std::move(campaign)),
      origins(origins_of(database, campaign_id)),
      precision(precision_of(origins)),
      top(most_rows) {
  Condition wanted{"campaign_id = ? AND NOT superseded", {campaign_id}};
  wanted.add(trials);
  rankings = rank(read_results(database, wanted.sql, wanted.values), precision);
  std::map<std::string, Keys> keys;
  for (const Ranking& ranking : rankings) {
    Keys& of_kernel = keys[ranking.rows.front().result.kernel];
    for (const Ranked& row : ranking.rows) of_kernel[identity_of(row.result)];
  }
  for (auto& [kernel, of_kernel] : keys) assign_keys(of_kernel);
  for (const Ranking& ranking : rankings) {
    questions.push_back(question_of(ranking, keys[ranking.rows.front().result.kernel]));
  }
}

std::vector<std::span<const Question>> by_kernel(const Study& study) {
  std::vector<std::span<const Question>> kernels;
  for (const Question& question : study.questions) {
    if (kernels.empty() || kernels.back().front().kernel != question.kernel) {
      kernels.emplace_back(&question, 1);
    } else {
      kernels.back() = {kernels.back().data(), kernels.back().size() + 1};
    }
  }
  return kernels;
}

std::vector<Entry> leaders_of(const Question& question) {
  std::vector<Entry> entries;
  for (const Competitor& competitor : question.competitors) {
    for (const Ranked* trial : competitor.trials) {
      if (is_timed(trial->result)) entries.push_back({trial, competitor.key});
      if (question.competitors.size() > 1) break;
    }
  }
  return entries;
}

double ratio_of(double slower, double faster) {
  return std::exp(std::min(log_time(slower) - log_time(faster), 100.0));
}

std::string speedup_with_transfers(const Result& trial, const Result& other) {
  if (!spans_cpu_and_gpu(trial, other)) return "";
  return ratio_text(ratio_of(with_transfers(other), with_transfers(trial))) + " with transfers";
}

Standing standing_of(const Result& result) {
  const Status status = result.outcome.status;
  return {!is_timed(result), status == Status::skipped || result.is_disturbed, status,
          rank_key(result)};
}

Doubts doubts_of(const Result& result) {
  const Status status = result.outcome.status;
  return {status == Status::unverified, status == Status::pruned, result.throttled_samples > 0,
          result.is_disturbed};
}

std::string setting_of(const Ranked& trial) {
  const Result& result = trial.result;
  return dotted({result.block.is_set() ? "block " + to_text(result.block) : "",
                 result.grid_asked.empty() ? "" : "grid " + result.grid_asked,
                 result.threads != 0 ? plural(result.threads, "thread") : "",
                 result.ranks > 1 ? plural(result.ranks, "rank") : "", trial.params});
}

std::string cost_of(const Result& result) {
  return result.cost != 0 ? "cost " + cost_text(result) : "";
}

std::string parts_of(const Result& result) {
  if (!is_charged(result)) return "";
  return fmt::format("run {} + prepare {}{}", time_text(result.run.median),
                     time_text(prepare_ms(result)),
                     result.reuse > 1 ? fmt::format(" / {}", result.reuse) : "");
}

std::string tip_of(const Result& result) {
  const std::string id = "trial " + result.trial_id.substr(0, 8);
  if (!is_timed(result)) {
    return dotted({std::string(name_of(result.outcome.status)), id, result.outcome.message});
  }
  return dotted({fmt::format("{} ({} to {})", time_text(result.total.median),
                             time_text(result.total.ci_low), time_text(result.total.ci_high)),
                 parts_of(result), cost_of(result), doubts_of(result).words(),
                 precision_note(result), id});
}

Estimate time_of(const Entry& entry) {
  const Result& result = entry.result();
  return {result.total.median,  result.total.ci_low,
          result.total.ci_high, entry.key.style,
          doubts_of(result),    dotted({setting_of(*entry.trial), tip_of(result)})};
}

RowLabel label_of(const Entry& entry) {
  const Result& result = entry.result();
  const bool names_device = entry.key.name != result.variant;
  return {.name = entry.key.name,
          .detail = dotted(
              {cost_of(result), names_device ? "" : result.device, setting_of(*entry.trial)}),
          .value = time_text(result.total.median),
          .doubts = doubts_of(result)};
}

const char* time_title(const std::vector<Entry>& entries) {
  return std::ranges::any_of(entries, is_charged, &Entry::result) ? "Total time" : "Median time";
}

std::string source_of(const Study& study, const std::vector<Entry>& entries) {
  std::set<std::string> devices;
  std::set<std::string> timers;
  for (const Entry& entry : entries) {
    devices.insert(entry.result().device_name);
    timers.insert(entry.result().timer);
  }
  return dotted({join({devices.begin(), devices.end()}, ", "),
                 (timers.size() > 1 ? "timers differ: " : "timer: ") +
                     join({timers.begin(), timers.end()}, ", "),
                 entries.front().result().cache + " cache",
                 "campaign " + study.campaign_id.substr(0, 8),
                 study.origins.started_at.substr(0, 10)});
}

}  // namespace ksweep::html
