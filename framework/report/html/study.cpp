#include "report/html/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/json.hpp"
#include "report/html/markup.hpp"
#include "report/ranking_columns.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

using Keys = std::map<CompetitorId, Key>;

// A name says no more than it takes to tell a kernel's competitors apart.
void assign_keys(Keys& keys) {
  std::map<std::string, std::set<std::pair<std::string, std::string>>> devices_of_variant;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> models_on_device;
  for (const auto& [identity, key] : keys) {
    const auto& [variant, device, model, campaign] = identity;
    devices_of_variant[variant].emplace(device, model);
    models_on_device[{variant, device}].insert(model);
  }
  for (std::size_t index = 0; auto& [identity, key] : keys) {
    const auto& [variant, device, model, campaign] = identity;
    key = {variant, style_number(index++)};
    if (devices_of_variant[variant].size() > 1) key.name += " on " + device;
    if (models_on_device[{variant, device}].size() > 1) key.name += " (" + model + ")";
    if (!campaign.empty()) key.name += " (" + campaign + ")";
  }
}

Question question_of(const Ranking& ranking, const Keys& keys, const Captions& captions) {
  const Result& any = ranking.rows.front().result;
  Question question{&ranking,
                    any.kernel,
                    values_from_json(any.question_json),
                    {captions.problem(ranking), ranking.title}};
  std::vector<const Ranked*> trials;
  trials.reserve(ranking.rows.size());
  for (const Ranked& row : ranking.rows) trials.push_back(&row);
  std::ranges::stable_sort(trials, {},
                           [](const Ranked* trial) { return standing_of(trial->result); });
  std::map<CompetitorId, std::size_t> places;
  for (const Ranked* trial : trials) {
    const CompetitorId identity = competitor_id(*trial);
    if (!places.contains(identity)) {
      if (!is_timed(trial->result)) continue;
      places[identity] = question.competitors.size();
      question.competitors.push_back({keys.at(identity)});
    }
    question.competitors[places[identity]].trials.push_back(trial);
  }
  return question;
}

std::string listed(const std::set<std::string>& texts) {
  return join({texts.begin(), texts.end()}, ", ");
}

}  // namespace

Title titled(const std::string& kind, const Title& subject, const std::string& variant) {
  const std::string end = variant.empty() ? "" : ", " + variant;
  return {kind + ": " + subject.readable + end, kind + ": " + subject.in_full + end};
}

Study::Study(Connection connection, Standings standings, bool has_chosen_baseline,
             std::size_t most_rows)
    : Standings(std::move(standings)),
      database(std::move(connection)),
      has_chosen_baseline(has_chosen_baseline),
      top(most_rows) {
  std::map<std::string, Keys> keys;
  for (const Ranking& ranking : rankings) {
    Keys& of_kernel = keys[ranking.rows.front().result.kernel];
    for (const Ranked& row : ranking.rows) of_kernel[competitor_id(row)];
  }
  for (auto& [kernel, of_kernel] : keys) assign_keys(of_kernel);
  for (const Ranking& ranking : rankings) {
    questions.push_back(question_of(ranking, keys[ranking.rows.front().result.kernel], captions));
  }
}

const NamedCampaign& Study::campaign_of(const Result& trial) const {
  return *std::ranges::find(campaigns, trial.campaign_id, &NamedCampaign::id);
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
                 result.ranks > 1 ? plural(result.ranks, "rank") : "", params_text(trial.params)});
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

std::string resources_of(const Result& result) {
  const unsigned shared = result.shared_bytes;
  return dotted({result.occupancy > 0 ? occupancy_text(result) + " occupancy" : "",
                 result.registers > 0 ? plural(result.registers, "register") : "",
                 shared >= 1024 ? fmt::format("{:.3g} KiB shared", shared / 1024.0)
                 : shared > 0   ? fmt::format("{} B shared", shared)
                                : ""});
}

std::string tip_of(const Result& result) {
  const std::string id = "trial " + result.trial_id.substr(0, 8);
  if (!is_timed(result)) {
    return dotted({std::string(name_of(result.outcome.status)), id, result.outcome.message});
  }
  return dotted({fmt::format("{} ({} to {})", time_text(result.total.median),
                             time_text(result.total.ci_low), time_text(result.total.ci_high)),
                 parts_of(result), cost_of(result), doubts_of(result).words(),
                 precision_note(result), resources_of(result), id});
}

Estimate time_of(const Entry& entry) {
  const Result& result = entry.result();
  return {result.total.median,  result.total.ci_low,
          result.total.ci_high, entry.key.style,
          doubts_of(result),    dotted({setting_of(*entry.trial), tip_of(result)})};
}

RowLabel label_of(const Entry& entry) {
  const Result& result = entry.result();
  const bool names_device = entry.key.name.starts_with(result.variant + " on ");
  return {.name = entry.key.name,
          .detail = dotted(
              {cost_of(result), names_device ? "" : result.device, setting_of(*entry.trial)}),
          .value = time_text(result.total.median),
          .doubts = doubts_of(result)};
}

const char* time_title(const std::vector<Entry>& entries) {
  return std::ranges::any_of(entries, is_charged, &Entry::result) ? "Total time" : "Median time";
}

std::string spread_of(const std::vector<Entry>& entries) {
  const auto count = [&](bool (*holds)(const Result&)) {
    return std::ranges::count_if(entries, holds, &Entry::result);
  };
  const bool has_preparation = count(is_charged) > 0;
  if (count([](const Result& one) { return one.samples > 1; }) == 0)
    return has_preparation ? "spread in preparing; each run was timed once" : "";
  const std::string spread = count(has_interval) == 0 ? "range of samples"
                             : count(has_interval) == std::ssize(entries)
                                 ? "95% interval"
                                 : "95% interval, or range if there are under six samples";
  return spread + (has_preparation ? ", plus the preparation's spread" : "");
}

std::string whisker_note(const std::vector<Entry>& entries) {
  const std::string spread = spread_of(entries);
  return spread.empty() ? "Each was timed once" : "Whiskers span the " + spread;
}

std::string source_of(const Study& study, const std::vector<Entry>& entries) {
  std::set<std::string> devices;
  std::set<std::string> timers;
  std::set<std::string> caches;
  std::set<std::string> campaigns;
  std::set<std::string> days;
  for (const Entry& entry : entries) {
    const Result& result = entry.result();
    devices.insert(result.device_name);
    timers.insert(result.timer);
    caches.insert(result.cache);
    campaigns.insert(result.campaign_id.substr(0, 8));
    days.insert(study.campaign_of(result).origins.started_at.substr(0, 10));
  }
  return dotted(
      {listed(devices), (timers.size() > 1 ? "timers differ: " : "timer: ") + listed(timers),
       caches.size() > 1 ? "caches differ: " + listed(caches) : listed(caches) + " cache",
       (campaigns.size() > 1 ? "campaigns " : "campaign ") + listed(campaigns), listed(days)});
}

}  // namespace ksweep::html
