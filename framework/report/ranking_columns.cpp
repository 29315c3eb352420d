#include "report/ranking_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/errors.hpp"
#include "core/json.hpp"
#include "core/numbers.hpp"
#include "report/number_text.hpp"
#include "report/screen.hpp"
#include "report/total.hpp"

namespace ksweep {
namespace {

constexpr std::size_t shown_id_digits = 8;
constexpr std::size_t longest_shown_message = 200;

// As --columns takes them, in the order of ranking_cells.
const TextList& column_names() {
  static const TextList names{"place",     "variant",  "campaign", "device",    "block",
                              "grid",      "threads",  "ranks",    "params",    "cost",
                              "time",      "interval", "run",      "prepare",   "throughput",
                              "ceiling",   "energy",   "speed-up", "transfers", "occupancy",
                              "registers", "samples",  "timer",    "trial",     "note"};
  return names;
}

bool is_numeric_column(const std::string& name) {
  constexpr std::array texts{"variant", "campaign", "device", "block", "grid",
                             "params",  "timer",    "trial",  "note"};
  return std::ranges::count(texts, name) == 0;
}

std::string note_on(const Result& result, const Result& first) {
  const Outcome& outcome = result.outcome;
  TextList notes{
      outcome.status != Status::ok ? std::string(name_of(outcome.status)) : "",
      result.is_disturbed ? "disturbed" : "",
      result.cache != first.cache ? result.cache + " cache" : "",
      precision_note(result),
      result.throttled_samples > 0 ? plural(result.throttled_samples, "throttled sample") : "",
      abridged(outcome.message, longest_shown_message)};
  std::erase(notes, "");
  return join(notes, ": ");
}

std::string speedup_text(double speedup) { return speedup > 0 ? number_text(speedup) + "x" : ""; }

TextList ranking_cells(const Ranked& ranked, const Ranking& ranking, bool shows_parts) {
  const Result& result = ranked.result;
  const Summary& time = result.total;
  const bool is_tied = ranking.leaders > 1 && ranked.place <= ranking.leaders;
  const auto text_if = [](bool shown, const std::string& text) { return shown ? text : ""; };
  const auto percent = [&](double ms) { return time.median > 0 ? 100 * ms / time.median : 0; };
  return {text_if(ranked.place != 0, is_tied ? "=1" : std::to_string(ranked.place)),
          result.variant,
          ranked.campaign,
          result.device,
          to_text(result.block),
          result.grid_asked,
          text_if(result.threads != 0, std::to_string(result.threads)),
          text_if(result.ranks > 1, std::to_string(result.ranks)),
          params_text(ranked.params),
          cost_text(result),
          text_if(result.samples > 0, format_time(time.median)),
          text_if(result.samples > 1,
                  fmt::format("-{:.1f}% +{:.1f}%", percent(time.median - time.ci_low),
                              percent(time.ci_high - time.median))),
          text_if(shows_parts && is_timed(result), format_time(result.run.median)),
          preparation_text(result),
          text_if(result.throughput > 0, format_rate(result.throughput, result.throughput_unit)),
          ceiling_text(result),
          text_if(result.energy_j > 0, format_energy(result.energy_j)),
          speedup_text(ranked.speedup),
          speedup_text(ranked.speedup_with_transfers),
          occupancy_text(result),
          text_if(result.registers > 0, std::to_string(result.registers)),
          text_if(result.samples > 0, std::to_string(result.samples)),
          text_if(result.samples > 0, result.timer),
          result.trial_id.substr(0, shown_id_digits),
          note_on(result, ranking.rows.front().result)};
}

bool has_any(const Ranking& ranking, bool (*holds)(const Result&)) {
  return std::ranges::any_of(ranking.rows, holds, &Ranked::result);
}

std::string heading_for(const std::string& name, const Ranking& ranking) {
  if (name == "place") return "#";
  if (name == "ceiling") return "of ceiling";
  if (name == "transfers") return "with transfers";
  if (name == "time") return has_any(ranking, is_charged) ? "total" : "median";
  return name == "interval" && !has_any(ranking, has_interval) ? "range" : name;
}

// A column also goes by its headings.
std::size_t column_named(std::string name) {
  if (name == "median" || name == "total") name = "time";
  if (name == "range") name = "interval";
  if (name == "#") name = "place";
  if (name == "of ceiling") name = "ceiling";
  if (name == "with transfers") name = "transfers";
  const TextList& names = column_names();
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw UsageError(fmt::format("a ranking has no column '{}'; {}", name, suggest(name, names)));
}

TextList remarks_on(const Ranking& ranking) {
  TextList remarks;
  if (ranking.leaders > 1)
    remarks.push_back(fmt::format("The first {} are tied within noise.", ranking.leaders));
  if (has_any(ranking, [](const Result& result) { return result.cost != 0; }))
    remarks.emplace_back("The least cost ranks first, whatever its time.");
  if (has_any(ranking, [](const Result& result) { return result.is_disturbed; }))
    remarks.emplace_back("A disturbed trial shared its device with other work, and has no place.");
  return remarks;
}

}  // namespace

std::string cost_text(const Result& result) {
  return result.cost != 0 ? fmt::format("{}", result.cost) : "";
}

std::string preparation_text(const Result& result) {
  if (!is_charged(result)) return "";
  return format_time(prepare_ms(result)) +
         (result.reuse > 1 ? fmt::format(" / {}", result.reuse) : "");
}

std::string ceiling_text(const Result& result) {
  if (result.ceiling.empty()) return "";
  const double percent = 100 * result.ceiling_share;
  return fmt::format("{:.{}f}% {}", percent, percent < 10 ? 1 : 0, result.ceiling);
}

std::string occupancy_text(const Result& result) {
  return result.occupancy > 0 ? fmt::format("{:.0f}%", 100 * result.occupancy) : "";
}

std::string answer_text(const Ranking& ranking) {
  for (const Status status : {Status::ok, Status::unverified}) {
    for (const Ranked& row : ranking.rows) {
      if (row.result.outcome.status != status || row.result.outputs_json == "{}") continue;
      return abridged(to_text(values_from_json(row.result.outputs_json)), longest_shown_message) +
             (status == Status::ok ? "" : " (unverified)");
    }
  }
  return "";
}

std::string baseline_text(const Ranking& ranking) {
  if (!ranking.baseline) return "";
  const Ranked& row = ranking.rows[*ranking.baseline];
  const Result& result = row.result;
  TextList parts{result.variant + " on " + result.device,
                 row.campaign,
                 result.block.is_set() ? "block " + to_text(result.block) : "",
                 result.grid_asked.empty() ? "" : "grid " + result.grid_asked,
                 result.threads != 0 ? plural(result.threads, "thread") : "",
                 result.ranks > 1 ? plural(result.ranks, "rank") : "",
                 params_text(row.params)};
  std::erase(parts, "");
  return join(parts, ", ") + (row.place == 0 ? " (unverified)" : "");
}

void require_columns(const TextList& columns) { std::ranges::for_each(columns, column_named); }

RankingTable tabulate(const Ranking& ranking, std::size_t top, const TextList& columns) {
  RankingTable table{.remarks = remarks_on(ranking)};
  const bool shows_parts = has_any(ranking, is_charged);
  std::vector<TextList> all;
  std::array<std::size_t, 3> seen{};  // timed, skipped and failed
  for (const Ranked& ranked : ranking.rows) {
    const Result& result = ranked.result;
    const std::size_t kind = is_timed(result) ? 0 : is_failure(result.outcome.status) ? 2 : 1;
    if (top == 0 || ++seen.at(kind) <= top)
      all.push_back(ranking_cells(ranked, ranking, shows_parts));
  }
  table.hidden = ranking.rows.size() - all.size();
  table.rows.resize(all.size());
  for (const std::string& wanted : columns.empty() ? column_names() : columns) {
    const std::size_t column = column_named(wanted);
    if (std::ranges::all_of(all, [&](const TextList& row) { return row[column].empty(); }))
      continue;
    const std::string& name = column_names()[column];
    table.headings.push_back(heading_for(name, ranking));
    if (is_numeric_column(name)) table.numeric.push_back(table.headings.back());
    for (std::size_t i = 0; i < all.size(); ++i) table.rows[i].push_back(all[i][column]);
    if (name == "speed-up" && ranking.rows.size() > 1)
      table.remarks.push_back("Speed-up is over " + baseline_text(ranking) + ".");
  }
  return table;
}

}  // namespace ksweep
