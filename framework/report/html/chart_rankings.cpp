// Which variant and which block shape is fastest.
#include <fmt/core.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "report/html/charts.hpp"
#include "report/html/markup.hpp"
#include "report/html/settings.hpp"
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

Chart draw_winners(const Study& study, const Question& question, const Look& look) {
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
      {look,
       verdict,
       {dotted({has_rivals ? "Each variant at its best setting" : "", cut, whisker_note(entries)}),
        absent_from(question), source_of(study, entries)}},
      rows, Unit::milliseconds, time_title(entries));
}

// The best trial of each block shape, those with a time first.
struct BlockSweep {
  std::vector<Entry> shapes;
  std::size_t timed = 0;
  bool has_other_axes = false;

  std::string note() const { return has_other_axes ? "Each shape at its best setting" : ""; }
  std::string verdict(double precision) const {
    return verdict_on_settings(shapes, "block " + to_text(shapes[0].result().block), precision);
  }
};

BlockSweep sweep_of(const Competitor& competitor) {
  BlockSweep sweep;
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

Chart draw_heat_map(const Study& study, const BlockSweep& sweep, const Look& look) {
  std::vector<HeatCell> cells;
  for (const Entry& entry : sweep.shapes) {
    HeatCell& cell = cells.emplace_back(heat_cell_of(entry, cells.empty()));
    const Shape& block = entry.result().block;
    std::tie(cell.x, cell.y, cell.z) = std::tie(block.x, block.y, block.z);
  }
  return plot_heat_map({look,
                        sweep.verdict(study.precision),
                        {dotted({sweep.note(), heat_signs_of(sweep.shapes)}),
                         source_of(study, {sweep.shapes.front()})}},
                       {cells, {"block x"}, {"block y"}, time_title(sweep.shapes), "occupancy"});
}

// Not as a bare ratio, which would pass for a speed-up.
std::string lag_text(double ratio) {
  return ratio < 2 ? fmt::format("{:+.0f}%", 100 * (ratio - 1)) : ratio_text(ratio) + " as long";
}

Chart draw_block_bars(const Study& study, const BlockSweep& sweep, const Look& look) {
  std::vector<Entry> entries(sweep.shapes.begin(), sweep.shapes.begin() + sweep.timed);
  const std::string cut = keep_first(entries, study.top, "shapes");
  std::vector<EstimateRow> rows;
  for (const Entry& entry : entries) {
    const Result& result = entry.result();
    RowLabel label = label_of(entry);
    label.name = to_text(result.block);
    label.detail =
        dotted({cost_of(result), result.grid_asked.empty() ? "" : "grid " + result.grid_asked,
                params_text(entry.trial->params)});
    if (!rows.empty())
      label.value +=
          ", " + lag_text(ratio_of(result.total.median, entries[0].result().total.median));
    label.remark = resources_of(result);
    rows.push_back({label, {time_of(entry)}});
  }
  return plot_estimates(
      {look,
       sweep.verdict(study.precision),
       {dotted({sweep.note(), cut, whisker_note(entries)}), source_of(study, entries)}},
      rows, Unit::milliseconds, time_title(entries));
}

Drafts block_drafts(const Study& study, const char* kind,
                    Chart (*draw)(const Study&, const BlockSweep&, const Look&),
                    const std::function<bool(const BlockSweep&)>& is_worth_it) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    for (std::size_t place = 0; place < question.competitors.size(); ++place) {
      const BlockSweep sweep = sweep_of(question.competitors[place]);
      if (sweep.timed < 2 || !is_worth_it(sweep)) continue;
      drafts.push_back({question.kernel, place,
                        titled(kind, question.subject, sweep.shapes[0].key.name),
                        [=, &study](const Look& look) { return draw(study, sweep, look); }});
    }
  }
  return drafts;
}

}  // namespace

Drafts winner_charts(const Study& study) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    if (leaders_of(question).size() < 2) continue;
    drafts.push_back({question.kernel, 0, titled("Ranking", question.subject),
                      [&](const Look& look) { return draw_winners(study, question, look); }});
  }
  return drafts;
}

Drafts block_heat_maps(const Study& study) {
  // A few one-dimensional blocks are better served by the bars alone.
  return block_drafts(study, "Time by block shape", draw_heat_map, [&](const BlockSweep& sweep) {
    return sweep.shapes.size() > study.top ||
           std::ranges::any_of(sweep.shapes, [](const Entry& entry) {
             return entry.result().block.y > 1 || entry.result().block.z > 1;
           });
  });
}

Drafts block_bars(const Study& study) {
  return block_drafts(study, "Block shapes ranked", draw_block_bars,
                      [](const BlockSweep&) { return true; });
}

}  // namespace ksweep::html
