// What each tuning parameter does to a variant's time, alone and in pairs.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "core/statistics.hpp"
#include "report/html/charts.hpp"
#include "report/html/factors.hpp"
#include "report/html/markup.hpp"
#include "report/html/settings.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t most_paired_factors = 4;
// Beside a heat map, every name must be written, but only some of the numbers.
constexpr std::size_t most_numeric_values = 64;
constexpr std::size_t most_named_values = 28;

struct Tuning {
  const Competitor* competitor;
  std::vector<Factor> factors;

  Entry entry(std::size_t trial) const { return {competitor->trials[trial], competitor->key}; }
};

// The timed trials with one value of a factor.
struct Slice {
  std::size_t level;
  Entry best;
  std::vector<double> times;
};

// The best first.
std::vector<Slice> slices_of(const Tuning& tuning, const Factor& factor) {
  std::vector<Slice> slices;
  std::map<std::size_t, std::size_t> places;
  for (std::size_t i = 0; i < factor.levels.size(); ++i) {
    const Entry entry = tuning.entry(i);
    if (!is_timed(entry.result())) continue;
    const auto [place, is_new] = places.try_emplace(factor.levels[i], slices.size());
    if (is_new) slices.push_back({factor.levels[i], entry});
    slices[place->second].times.push_back(entry.result().total.median);
  }
  return slices;
}

std::vector<Entry> best_entries(const std::vector<Slice>& slices) {
  std::vector<Entry> entries;
  entries.reserve(slices.size());
  for (const Slice& slice : slices) entries.push_back(slice.best);
  return entries;
}

Chart draw_importance(const Study& study, const Tuning& tuning, const Look& look) {
  std::vector<EstimateRow> rows;
  double explained = 0;
  for (const Factor& factor : tuning.factors) {
    const std::vector<Slice> slices = slices_of(tuning, factor);
    const double percent = 100 * factor.importance.value_or(0);
    explained += percent;
    rows.push_back(
        {{.name = factor.name,
          .detail =
              dotted({plural(slices.size(), "value"), "best " + factor.labels[slices[0].level]}),
          .value = factor.importance ? fmt::format("{:.0f}%", percent) : "too few trials",
          .remark = "worst value takes " + ratio_text(slowest_over_best(best_entries(slices))) +
                    " as long"},
         {{percent, percent, percent, tuning.competitor->key.style, {}, factor.name}}});
  }
  const std::string cut = keep_first(rows, study.top, "settings");
  if (const double rest = 100 - explained; rest >= 0.5) {
    rows.push_back({{.name = "the rest",
                     .detail = "interactions and noise",
                     .value = fmt::format("{:.0f}%", rest)},
                    {{rest, rest, rest, {grey}, {}, "interactions and noise"}}});
  }
  const Factor& first = tuning.factors.front();
  const std::size_t timed = std::ranges::count_if(
      tuning.competitor->trials, [](const Ranked* trial) { return is_evidence(trial->result); });
  return plot_estimates(
      {look,
       first.importance > 0
           ? fmt::format("Of {}, {} explains the most", plural(tuning.factors.size(), "setting"),
                         shorten(first.name, 36))
           : "No setting explains the times by itself",
       {dotted(
            {cut, "Over " + plural(timed, "trial"),
             "The worst value is compared with the best, with the other settings tuned for each"}),
        source_of(study, {tuning.entry(0)})}},
      rows, Unit::percent, "Variance of log time explained");
}

Estimate typical_time(const Slice& slice) {
  const double ms = median(slice.times);
  return {ms, ms,
          ms, {muted, square},
          {}, time_text(ms) + ", the median of " + plural(slice.times.size(), "trial")};
}

Chart draw_effect(const Study& study, const Tuning& tuning, const Factor& factor,
                  const Look& look) {
  std::vector<Slice> slices = slices_of(tuning, factor);
  const std::string verdict = verdict_on_settings(
      best_entries(slices), factor.name + " = " + factor.labels[slices[0].level], study.precision);
  const std::string cut = factor.numbers.empty() ? keep_first(slices, study.top, "values") : "";
  const std::vector<Entry> entries = best_entries(slices);
  const Caption caption{
      look, verdict, {dotted({cut, whisker_note(entries)}), source_of(study, entries)}};
  const bool has_others =
      std::ranges::any_of(slices, [](const Slice& one) { return one.times.size() > 1; });
  const Key best{has_others ? "with the other settings tuned" : "", tuning.competitor->key.style};
  const Key typical{"median over the other settings", typical_time(slices[0]).style};
  if (factor.numbers.empty()) {
    std::vector<EstimateRow> rows;
    for (const Slice& slice : slices) {
      EstimateRow& row =
          rows.emplace_back(EstimateRow{label_of(slice.best), {time_of(slice.best)}});
      Ranked others = *slice.best.trial;
      others.params.erase(factor.name);
      row.label.name = factor.labels[slice.level];
      row.label.detail = dotted({cost_of(others.result), setting_of(others)});
      row.label.remark = resources_of(slice.best.result());
      if (has_others) row.estimates.push_back(typical_time(slice));
    }
    return plot_estimates(caption, rows, Unit::milliseconds, time_title(entries),
                          has_others ? std::vector{best, typical} : std::vector<Key>());
  }
  std::ranges::sort(slices, {}, &Slice::level);
  LinePlot plot{
      .lines = {{best}, {typical}}, .x_title = factor.name, .y_title = time_title(entries)};
  std::vector<double> xs;
  for (const Slice& slice : slices) {
    xs.push_back(factor.numbers[slice.level]);
    plot.lines[0].points.push_back({xs.back(), time_of(slice.best)});
    plot.lines[1].points.push_back({xs.back(), typical_time(slice)});
  }
  if (!has_others) plot.lines.pop_back();
  plot.x = scale_through(xs);
  return plot_lines(caption, plot);
}

std::size_t room_for_labels(const Factor& factor) { return join(factor.labels, "  ").size(); }

Chart draw_pair(const Study& study, const Tuning& tuning, const Factor* x, const Factor* y,
                const Look& look) {
  if (room_for_labels(*x) > room_for_labels(*y) && x->labels.size() <= most_named_values)
    std::swap(x, y);
  std::vector<Entry> entries;
  std::vector<HeatCell> cells;
  std::set<std::pair<std::size_t, std::size_t>> seen;
  for (std::size_t i = 0; i < x->levels.size(); ++i) {
    if (!seen.emplace(x->levels[i], y->levels[i]).second) continue;
    entries.push_back(tuning.entry(i));
    HeatCell& cell = cells.emplace_back(heat_cell_of(entries.back(), i == 0));
    cell.x = x->levels[i];
    cell.y = y->levels[i];
  }
  const std::string best = fmt::format("{} = {}, {} = {}", x->name, x->labels[x->levels[0]],
                                       y->name, y->labels[y->levels[0]]);
  return plot_heat_map(
      {look,
       verdict_on_settings(entries, best, study.precision),
       {dotted({cells.size() < x->levels.size() ? "Each pair at its best setting" : "",
                heat_signs_of(entries)}),
        source_of(study, {entries.front()})}},
      {cells, {x->name, x->labels}, {y->name, y->labels}, time_title(entries), "occupancy"});
}

void add_pairs(Drafts& drafts, const Study& study, const Question& question,
               const std::shared_ptr<const Tuning>& tuning, std::size_t place) {
  std::vector<const Factor*> factors;
  for (const Factor& factor : tuning->factors) {
    const bool can_be_labelled =
        factor.labels.size() <= (factor.numbers.empty() ? most_named_values : most_numeric_values);
    if (can_be_labelled && factors.size() < most_paired_factors) factors.push_back(&factor);
  }
  for (std::size_t second = 1; second < factors.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      // By name, since a chart's name should not change with the timings.
      const auto pair =
          std::minmax(factors[first], factors[second],
                      [](const Factor* a, const Factor* b) { return a->name < b->name; });
      drafts.push_back({question.kernel, place + first + second,
                        titled("Time by " + pair.first->name + " and " + pair.second->name,
                               question.subject, tuning->competitor->key.name),
                        [&study, tuning, x = pair.first, y = pair.second](const Look& look) {
                          return draw_pair(study, *tuning, x, y, look);
                        }});
    }
  }
}

}  // namespace

TuningDrafts tuning_charts(const Study& study) {
  TuningDrafts drafts;
  for (const Question& question : study.questions) {
    for (std::size_t place = 0; place < question.competitors.size(); ++place) {
      const Competitor& competitor = question.competitors[place];
      const auto tuning =
          std::make_shared<const Tuning>(Tuning{&competitor, factors_of(competitor.trials)});
      const auto title = [&](const std::string& kind) {
        return titled(kind, question.subject, competitor.key.name);
      };
      if (tuning->factors.size() > 1 && tuning->factors.front().importance) {
        drafts.importance.push_back(
            {question.kernel, place, title("What matters most"),
             [&study, tuning](const Look& look) { return draw_importance(study, *tuning, look); }});
      }
      for (std::size_t priority = place; const Factor& factor : tuning->factors) {
        if (factor.has_own_charts) continue;
        drafts.effects.push_back({question.kernel, priority++, title("Time by " + factor.name),
                                  [&study, &factor, tuning](const Look& look) {
                                    return draw_effect(study, *tuning, factor, look);
                                  }});
      }
      add_pairs(drafts.pairs, study, question, tuning, place);
    }
  }
  return drafts;
}

}  // namespace ksweep::html
