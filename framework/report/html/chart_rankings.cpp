// Which variant and which block shape is fastest.
#include <fmt/core.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "report/html/charts.hpp"
#include "report/html/markup.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

// The variants that the chart cannot show, lest a winner seem to have beaten them.
std::string absent_from(const Question& question) {
  std::set<std::string> absent;
  for (const Ranked& row : question.ranking->rows) absent.insert(row.result.variant);
  for (const Competitor& competitor : question.competitors)
    absent.erase(competitor.best().result.variant);
  return absent.empty() ? "" : "Failed or skipped: " + join({absent.begin(), absent.end()}, ", ");
}

std::string why_no_winner(const Result& best) {
  return best.is_disturbed ? "Other work disturbed every trial, so there is no winner"
                           : "No trial was verified, so there is no winner";
}

std::string verdict_on(const Question& question, const std::vector<Entry>& entries) {
  const Entry& first = entries[0];
  const Entry& second = entries[1];
  const auto name = [&](const Entry& entry) {
    return shorten(question.competitors.size() > 1 ? entry.key.name : setting_of(*entry.trial), 36);
  };
  if (first.trial->place == 0) return why_no_winner(first.result());
  if (second.trial->place == 0) {
    return "Only " + name(first) +
           (second.result().is_disturbed ? " is verified and undisturbed" : " is verified");
  }
  if (first.result().cost != second.result().cost) {
    return fmt::format("Least cost: {}, which ranks before {} whatever their times", name(first),
                       name(second));
  }
  const std::string transfers = speedup_with_transfers(first.result(), second.result());
  const std::string aside = transfers.empty() ? "" : " (" + transfers + ")";
  if (second.trial->place <= question.ranking->leaders) {
    return fmt::format("Tied within noise: {} and {}{}", name(first), name(second), aside);
  }
  return fmt::format(
      "Fastest{}{}: {}, at {} the speed of {}{}",
      entries.back().trial->place == 0 ? " verified" : "",
      first.result().cost != 0 ? " at the least cost" : "", name(first),
      ratio_text(ratio_of(second.result().total.median, first.result().total.median)), name(second),
      aside);
}

Chart draw_winners(const Study& study, const Question& question) {
  std::vector<Entry> entries = leaders_of(question);
  const std::string verdict = verdict_on(question, entries);
  const bool has_rivals = question.competitors.size() > 1;
  const std::string cut = keep_first(entries, study.top, has_rivals ? "variants" : "trials");
  std::vector<EstimateRow> rows;
  for (const Entry& entry : entries) {
    rows.push_back({label_of(entry), {time_of(entry)}});
    const Result& result = entry.result();
    if (is_charged(result)) {
      rows.back().label.remark = parts_of(result);
    } else if (result.throughput > 0) {
      rows.back().label.remark = format_rate(result.throughput, result.throughput_unit);
    }
  }
  return plot_estimates(
      {"Ranking: " + question.ranking->title,
       verdict,
       {dotted({has_rivals ? "Each variant at its best setting" : "", cut, interval_note}),
        absent_from(question), source_of(study, entries)}},
      rows, Unit::milliseconds, time_title(entries));
}

// The best trial of each block shape, those with a time first.
struct BlockSweep {
  const Question* question;
  std::vector<Entry> shapes;
  std::size_t timed = 0;
  bool has_other_axes = false;

  std::string subject() const { return question->ranking->title + ", " + shapes[0].key.name; }
  std::string note() const { return has_other_axes ? "Each shape at its best setting" : ""; }
  std::string verdict(double precision) const;
};

std::string BlockSweep::verdict(double precision) const {
  const Result& best = shapes.front().result();
  if (!can_win(best)) return why_no_winner(best);
  double slowest = 0;
  for (const Entry& entry : shapes) slowest = std::max(slowest, entry.result().total.median);
  std::vector<Result> results;
  results.reserve(shapes.size());
  for (const Entry& entry : shapes) results.push_back(entry.result());
  const std::size_t tied = rank(std::move(results), precision).front().leaders - 1;
  return fmt::format("Fastest{}: block {} at {}{}; the slowest takes {} as long",
                     best.cost != 0 ? " at the least cost" : "", to_text(best.block),
                     time_text(best.total.median),
                     tied > 0 ? ", with " + plural(tied, "other") + " within noise" : "",
                     ratio_text(ratio_of(slowest, best.total.median)));
}

BlockSweep sweep_of(const Question& question, const Competitor& competitor) {
  BlockSweep sweep{&question};
  std::set<std::string> seen;
  for (const Ranked* trial : competitor.trials) {
    if (!trial->result.block.is_set()) continue;
    if (!seen.insert(to_text(trial->result.block)).second) {
      sweep.has_other_axes = true;
      continue;
    }
    sweep.shapes.push_back({trial, competitor.key});
    sweep.timed += is_timed(trial->result) ? 1 : 0;
  }
  return sweep;
}

Chart draw_heat_map(const Study& study, const BlockSweep& sweep) {
  std::vector<HeatCell> cells;
  bool has_failed = false;
  bool has_skipped = false;
  for (const Entry& entry : sweep.shapes) {
    const Result& result = entry.result();
    const bool failed = is_failure(result.outcome.status);
    const bool skipped = !failed && !is_timed(result);
    has_failed = has_failed || failed;
    has_skipped = has_skipped || skipped;
    cells.push_back({result.block.x, result.block.y, result.block.z, result.total.median,
                     failed ? "×" : (skipped ? "–" : ""), doubts_of(result),
                     cells.empty() && can_win(result), time_of(entry).tip});
  }
  return plot_heat_map(
      {"Time by block shape: " + sweep.subject(),
       sweep.verdict(study.precision),
       {dotted({sweep.note(), has_failed ? "× failed" : "", has_skipped ? "– skipped" : ""}),
        source_of(study, {sweep.shapes.front()})}},
      cells, time_title(sweep.shapes));
}

Chart draw_block_bars(const Study& study, const BlockSweep& sweep) {
  std::vector<Entry> entries(sweep.shapes.begin(), sweep.shapes.begin() + sweep.timed);
  const std::string cut = keep_first(entries, study.top, "shapes");
  std::vector<EstimateRow> rows;
  for (const Entry& entry : entries) {
    const Result& result = entry.result();
    RowLabel label = label_of(entry);
    label.name = to_text(result.block);
    label.detail =
        dotted({cost_of(result), result.grid_asked.empty() ? "" : "grid " + result.grid_asked,
                entry.trial->params});
    label.remark = ratio_text(ratio_of(result.total.median, entries[0].result().total.median));
    rows.push_back({label, {time_of(entry)}});
  }
  return plot_estimates({"Block shapes ranked: " + sweep.subject(),
                         sweep.verdict(study.precision),
                         {dotted({sweep.note(), cut, interval_note}), source_of(study, entries)}},
                        rows, Unit::milliseconds, time_title(entries));
}

Drafts block_drafts(const Study& study, Chart (*draw)(const Study&, const BlockSweep&),
                    const std::function<bool(const BlockSweep&)>& is_worth_it) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    for (std::size_t place = 0; place < question.competitors.size(); ++place) {
      const BlockSweep sweep = sweep_of(question, question.competitors[place]);
      if (sweep.timed < 2 || !is_worth_it(sweep)) continue;
      drafts.push_back({question.kernel, place, [=, &study] { return draw(study, sweep); }});
    }
  }
  return drafts;
}

}  // namespace

Drafts winner_charts(const Study& study) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    if (leaders_of(question).size() < 2) continue;
    drafts.push_back({question.kernel, 0, [&] { return draw_winners(study, question); }});
  }
  return drafts;
}

Drafts block_heat_maps(const Study& study) {
  // A few one-dimensional blocks are better served by the bars alone.
  return block_drafts(study, draw_heat_map, [&](const BlockSweep& sweep) {
    return sweep.shapes.size() > study.top ||
           std::ranges::any_of(sweep.shapes, [](const Entry& entry) {
             return entry.result().block.y > 1 || entry.result().block.z > 1;
           });
  });
}

Drafts block_bars(const Study& study) {
  return block_drafts(study, draw_block_bars, [](const BlockSweep&) { return true; });
}

}  // namespace ksweep::html
