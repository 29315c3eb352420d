// How much faster than a baseline each variant is.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "report/html/charts.hpp"
#include "report/html/markup.hpp"
#include "report/ranking_columns.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

struct Race {
  const Question* question;
  Entry baseline;
  std::vector<Entry> rivals;
};

// There is no race without a baseline, or without a rival.
std::optional<Race> race_of(const Question& question) {
  const Ranking& ranking = *question.ranking;
  if (!ranking.baseline) return std::nullopt;
  Race race{&question, {&ranking.rows[*ranking.baseline]}};
  for (const Competitor& competitor : question.competitors) {
    if (competitor_id(competitor.best()) == competitor_id(*race.baseline.trial))
      race.baseline.key = competitor.key;
    if (&competitor.best() != race.baseline.trial)
      race.rivals.push_back({&competitor.best(), competitor.key});
  }
  return race.rivals.empty() ? std::nullopt : std::optional(race);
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

std::string ratio_note(const std::vector<Entry>& entries) {
  const std::string spread = spread_of(entries);
  return spread.empty() ? whisker_note(entries)
                        : "Whiskers join the far ends of each time's " + spread;
}

constexpr const char* ratio_axis = "Speed-up (baseline's time ÷ own time)";

Chart draw_one_race(const Study& study, const Race& race, const Look& look) {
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
  return plot_estimates(
      {look,
       "Each variant at its best setting, against " + baseline_text(*race.question->ranking),
       {dotted({cut, ratio_note(entries)}), source_of(study, entries)}},
      rows, Unit::ratio, ratio_axis);
}

// The parameters in which the races differ.
std::string name_among(const Study& study, const Race& race, const std::vector<Race>& races) {
  Values params = race.question->params;
  std::erase_if(params, [&](const auto& param) {
    return std::ranges::all_of(races, [&](const Race& other) {
      const auto same = other.question->params.find(param.first);
      return same != other.question->params.end() && same->second == param.second;
    });
  });
  return dotted(
      {study.captions.params(race.question->kernel, params), race.question->ranking->apart});
}

// The first of the rivals is named beside the row.
EstimateRow row_of(const std::string& name, const Entry& baseline, const std::vector<Entry>& rivals,
                   Transfers transfers) {
  const Result& base = baseline.result();
  const Entry& best = rivals.front();
  EstimateRow row{
      {.name = name,
       .detail = transfers == Transfers::counted
                     ? "with transfers"
                     : dotted({"over " + baseline.key.name, time_text(base.total.median),
                               cost_of(base), doubts_of(base).words()}),
       .value = ratio_text(speedup_of(best, baseline, transfers).value),
       .remark = dotted({best.key.name, cost_of(best.result())}),
       .doubts = doubts_of(best.result())}};
  for (const Entry& rival : rivals) row.estimates.push_back(speedup_of(rival, baseline, transfers));
  return row;
}

Chart draw_races(const Study& study, const std::vector<Race>& races, const Look& look) {
  const std::string& first = races.front().baseline.key.name;
  const bool has_one_baseline =
      std::ranges::all_of(races, [&](const Race& race) { return race.baseline.key.name == first; });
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
    const std::string name = name_among(study, race, races);
    rows.push_back(row_of(name, race.baseline, rivals, Transfers::left_out));
    std::erase_if(rivals, [&](const Entry& rival) {
      return !spans_cpu_and_gpu(rival.result(), race.baseline.result());
    });
    if (!rivals.empty()) rows.push_back(row_of(name, race.baseline, rivals, Transfers::counted));
  }
  return plot_estimates({look,
                         "Each variant at its best setting, against " +
                             (has_one_baseline ? first : "the baseline that its row names"),
                         {dotted({is_cut ? "Slower variants are left out" : "", ratio_note(shown)}),
                          source_of(study, shown)}},
                        rows, Unit::ratio, ratio_axis, legend);
}

void add_drafts(Drafts& drafts, const Study& study, std::span<const Question> questions) {
  const std::string& kernel = questions.front().kernel;
  std::vector<Race> races;
  for (const Question& question : questions) {
    if (question.competitors.size() < 2 && !study.has_chosen_baseline) continue;
    if (const std::optional<Race> race = race_of(question)) races.push_back(*race);
  }
  const std::size_t pages = races.empty() ? 0 : (races.size() - 1) / study.top + 1;
  for (std::size_t page = 0; page < pages; ++page) {
    const std::vector<Race> some(races.begin() + page * races.size() / pages,
                                 races.begin() + (page + 1) * races.size() / pages);
    const Title subject = some.size() == 1 ? some.front().question->subject : Title{kernel, kernel};
    drafts.push_back({kernel, 0, titled("Speed-up", subject), [=, &study](const Look& look) {
                        return some.size() == 1 ? draw_one_race(study, some.front(), look)
                                                : draw_races(study, some, look);
                      }});
  }
}

}  // namespace

Drafts speedup_charts(const Study& study) {
  Drafts drafts;
  for (const auto questions : by_kernel(study)) add_drafts(drafts, study, questions);
  return drafts;
}

}  // namespace ksweep::html
