// How much faster than a baseline each variant is.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "report/html/charts.hpp"
#include "report/html/markup.hpp"
#include "report/noise.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

using TrialIds = std::set<std::string>;

Condition condition_for(const std::string& term) {
  const std::size_t equals = term.find('=');
  if (equals == std::string::npos) return *trials_with("variant", term);
  const std::string name = term.substr(0, equals);
  const std::string value = term.substr(equals + 1);
  if (name == "variant" || name == "device") return *trials_with(name, value);
  if (const auto count = to_integer(value); count && (name == "threads" || name == "ranks")) {
    return {name + " = ?", {*count}};
  }
  if (const auto shape = parse_shape(value); shape && name == "block") {
    return {"(block_x, block_y, block_z) = (?, ?, ?)",
            {std::int64_t{shape->x}, std::int64_t{shape->y}, std::int64_t{shape->z}}};
  }
  return {
      "EXISTS (SELECT 1 FROM json_each(params) WHERE key = ? AND ? IN "
      "(CAST(value AS TEXT), type))",
      {name, value}};
}

TrialIds trials_named(const Study& study, const std::string& baseline) {
  std::set<std::string> variants;
  for (const Question& question : study.questions) {
    for (const Competitor& competitor : question.competitors)
      variants.insert(competitor.best().result.variant);
  }
  Condition wanted{
      "campaign_id = ? AND NOT superseded AND NOT disturbed AND status IN ('ok', 'unverified')",
      {study.campaign_id}};
  // A variant's own name may hold a comma or an equals sign.
  for (const std::string& term :
       variants.contains(baseline) ? TextList{"variant=" + baseline} : split(baseline, ',')) {
    wanted.add(condition_for(term));
  }
  const TextList ids =
      study.database.texts("SELECT trial_id FROM results WHERE " + wanted.sql, wanted.values);
  if (ids.empty()) {
    throw UsageError(fmt::format(
        "no timed trial fits --baseline '{}'. Give terms such as device=cpu,threads=1 or "
        "block=256, or a variant: {}",
        baseline, suggest(baseline, {variants.begin(), variants.end()})));
  }
  return {ids.begin(), ids.end()};
}

// Among the verified competitors that answer the most questions, the slowest by geometric mean.
std::string slowest_competitor(std::span<const Question> questions) {
  std::map<std::string, std::pair<std::size_t, double>> scores;
  for (const Question& question : questions) {
    for (const Competitor& competitor : question.competitors) {
      if (competitor.best().place == 0) continue;
      ++scores[competitor.key.name].first;
      scores[competitor.key.name].second += log_time(competitor.best().result.total.median);
    }
  }
  const auto slowest =
      std::ranges::max_element(scores, {}, [](const auto& score) { return score.second; });
  return slowest == scores.end() ? "" : slowest->first;
}

struct Race {
  const Question* question;
  Entry baseline;
  std::vector<Entry> rivals;
};

// The baseline is the best trial that fits. There is no race without one, or without a rival.
std::optional<Race> race_of(const Question& question,
                            const std::function<bool(const Entry&)>& fits) {
  std::optional<Race> race;
  for (const Competitor& competitor : question.competitors) {
    for (const Ranked* trial : competitor.trials) {
      const Entry entry{trial, competitor.key};
      if (!is_timed(trial->result) || !fits(entry)) continue;
      if (!race || standing_of(entry.result()) < standing_of(race->baseline.result()))
        race = Race{&question, entry};
    }
  }
  if (!race) return race;
  for (const Competitor& competitor : question.competitors) {
    if (&competitor.best() != race->baseline.trial) {
      race->rivals.push_back({&competitor.best(), competitor.key});
    }
  }
  return race->rivals.empty() ? std::nullopt : race;
}

enum class Transfers { left_out, counted };

Estimate speedup_of(const Entry& entry, const Entry& baseline,
                    Transfers transfers = Transfers::left_out) {
  const auto time = [&](const Result& result) {
    const double extra = transfers == Transfers::counted ? result.transfer_ms : 0;
    return Summary{result.total.median + extra, result.total.ci_low + extra,
                   result.total.ci_high + extra};
  };
  const Summary own = time(entry.result());
  const Summary base = time(baseline.result());
  Estimate estimate = time_of(entry);
  estimate.value = estimate.low = estimate.high = ratio_of(base.median, own.median);
  if (entry.trial != baseline.trial) {
    estimate.low = ratio_of(base.ci_low, own.ci_high);
    estimate.high = ratio_of(base.ci_high, own.ci_low);
  }
  estimate.tip = dotted({entry.key.name, ratio_text(estimate.value),
                         transfers == Transfers::counted ? "with transfers" : "", estimate.tip});
  return estimate;
}

constexpr const char* ratio_note = "Whiskers join the far ends of both times' 95% intervals";
constexpr const char* ratio_axis = "Speed-up (baseline's time ÷ own time)";

Chart draw_one_race(const Study& study, const Race& race, const std::string& baseline) {
  std::vector<Entry> entries = race.rivals;
  const std::string cut = keep_first(entries, study.top - 1, "variants");
  entries.push_back(race.baseline);
  std::vector<EstimateRow> rows;
  for (const Entry& entry : entries) {
    const Estimate speedup = speedup_of(entry, race.baseline);
    RowLabel label = label_of(entry);
    label.remark = dotted({label.value, &entry == &entries.back() ? "baseline" : ""});
    label.value = ratio_text(speedup.value);
    rows.push_back({label, {speedup}});
    if (!spans_cpu_and_gpu(entry.result(), race.baseline.result())) continue;
    const Estimate whole = speedup_of(entry, race.baseline, Transfers::counted);
    label.detail = "with transfers";
    label.value = ratio_text(whole.value);
    label.remark = time_text(with_transfers(entry.result()));
    rows.push_back({label, {whole}});
  }
  return plot_estimates({"Speed-up: " + race.question->ranking->title,
                         "Each variant at its best setting, against " + baseline,
                         {dotted({cut, ratio_note}), source_of(study, entries)}},
                        rows, Unit::ratio, ratio_axis);
}

// The parameters in which the races differ.
std::string name_among(const Race& race, const std::vector<Race>& races) {
  Values params = race.question->params;
  std::erase_if(params, [&](const auto& param) {
    return std::ranges::all_of(races, [&](const Race& other) {
      const auto same = other.question->params.find(param.first);
      return same != other.question->params.end() && same->second == param.second;
    });
  });
  return dotted({to_text(params), race.question->ranking->apart});
}

// The first of the rivals is named beside the row.
EstimateRow row_of(const std::string& name, const Entry& baseline, const std::vector<Entry>& rivals,
                   Transfers transfers) {
  const Result& base = baseline.result();
  const Entry& best = rivals.front();
  EstimateRow row{{.name = name,
                   .detail = transfers == Transfers::counted
                                 ? "with transfers"
                                 : dotted({"baseline " + time_text(base.total.median),
                                           cost_of(base), doubts_of(base).words()}),
                   .value = ratio_text(speedup_of(best, baseline, transfers).value),
                   .remark = dotted({best.key.name, cost_of(best.result())}),
                   .doubts = doubts_of(best.result())}};
  for (const Entry& rival : rivals) row.estimates.push_back(speedup_of(rival, baseline, transfers));
  return row;
}

Chart draw_races(const Study& study, const std::vector<Race>& races, const std::string& baseline) {
  std::vector<EstimateRow> rows;
  std::vector<Entry> shown;
  std::vector<Key> legend;
  bool is_cut = false;
  for (const Race& race : races) {
    std::vector<Entry> rivals;
    for (const Entry& rival : race.rivals) {
      if (std::ranges::count(legend, rival.key.name, &Key::name) == 0) {
        // A race's best rival is always drawn.
        is_cut = is_cut || (legend.size() >= study.top && !rivals.empty());
        if (is_cut && !rivals.empty()) continue;
        legend.push_back(rival.key);
      }
      rivals.push_back(rival);
    }
    shown.push_back(race.baseline);
    shown.insert(shown.end(), rivals.begin(), rivals.end());
    const std::string name = name_among(race, races);
    rows.push_back(row_of(name, race.baseline, rivals, Transfers::left_out));
    std::erase_if(rivals, [&](const Entry& rival) {
      return !spans_cpu_and_gpu(rival.result(), race.baseline.result());
    });
    if (!rivals.empty()) rows.push_back(row_of(name, race.baseline, rivals, Transfers::counted));
  }
  return plot_estimates({"Speed-up: " + races.front().question->kernel,
                         "Each variant at its best setting, against " + baseline,
                         {dotted({is_cut ? "Slower variants are left out" : "", ratio_note}),
                          source_of(study, shown)}},
                        rows, Unit::ratio, ratio_axis, legend);
}

void add_drafts(Drafts& drafts, const Study& study, std::span<const Question> questions,
                const std::string& asked, const TrialIds& ids) {
  const std::string baseline = asked.empty() ? slowest_competitor(questions) : asked;
  std::vector<Race> races;
  for (const Question& question : questions) {
    const std::optional<Race> race = race_of(question, [&](const Entry& entry) {
      return asked.empty() ? entry.key.name == baseline && entry.trial->place != 0
                           : ids.contains(entry.result().trial_id);
    });
    if (race) races.push_back(*race);
  }
  const std::string name = asked.empty() ? baseline + ", the slowest" : asked;
  const std::size_t pages = races.empty() ? 0 : (races.size() - 1) / study.top + 1;
  for (std::size_t page = 0; page < pages; ++page) {
    const std::vector<Race> some(races.begin() + page * races.size() / pages,
                                 races.begin() + (page + 1) * races.size() / pages);
    drafts.push_back({questions.front().kernel, 0, [=, &study] {
                        return some.size() == 1 ? draw_one_race(study, some.front(), name)
                                                : draw_races(study, some, name);
                      }});
  }
}

}  // namespace

Drafts speedup_charts(const Study& study, const std::string& baseline) {
  const TrialIds ids = baseline.empty() ? TrialIds() : trials_named(study, baseline);
  Drafts drafts;
  for (const auto questions : by_kernel(study)) add_drafts(drafts, study, questions, baseline, ids);
  return drafts;
}

}  // namespace ksweep::html
