#include "report/ranking_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/numbers.hpp"
#include "report/table.hpp"
#include "report/total.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t shown_id_digits = 8;
constexpr std::size_t longest_shown_message = 200;

std::string note_on(const Result& result) {
  const Outcome& outcome = result.outcome;
  TextList notes;
  if (outcome.status != Status::ok) notes.emplace_back(name_of(outcome.status));
  if (result.is_disturbed) notes.emplace_back("disturbed");
  if (const std::string note = precision_note(result); !note.empty()) notes.push_back(note);
  if (result.throttled_samples > 0) {
    notes.push_back(plural(result.throttled_samples, "throttled sample"));
  }
  if (!outcome.message.empty()) {
    std::size_t end = std::min(outcome.message.size(), longest_shown_message);
    while ((outcome.message[end] & 0xC0) == 0x80) ++end;
    notes.push_back(outcome.message.substr(0, end) + (end < outcome.message.size() ? "..." : ""));
  }
  return join(notes, ": ");
}

std::string speedup_text(double speedup) {
  if (speedup <= 0) return "";
  return fmt::format("{:.{}f}x", speedup, speedup < 0.1 ? 4 : speedup < 100 ? 2 : 0);
}

Row row_of(const Ranked& ranked, const Ranking& ranking, bool shows_parts) {
  const Result& result = ranked.result;
  const Summary& time = result.total;
  const bool is_tied = ranking.leaders > 1 && ranked.place <= ranking.leaders;
  const auto text_if = [](bool shown, const std::string& text) { return Cell(shown ? text : ""); };
  const auto percent = [&](double ms) { return time.median > 0 ? 100 * ms / time.median : 0; };
  return {text_if(ranked.place != 0, is_tied ? "=1" : std::to_string(ranked.place)),
          result.variant,
          result.device,
          to_text(result.block),
          result.grid_asked,
          text_if(result.threads != 0, std::to_string(result.threads)),
          text_if(result.ranks > 1, std::to_string(result.ranks)),
          ranked.params,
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
          text_if(result.samples > 0, std::to_string(result.samples)),
          text_if(result.samples > 0, result.timer),
          result.trial_id.substr(0, shown_id_digits),
          note_on(result)};
}

void print_ranking(std::FILE* out, const Ranking& ranking, std::size_t top) {
  fmt::print(out, "{}\n", printable(ranking.title));
  const auto has_any = [&](bool (*holds)(const Result&)) {
    return std::ranges::any_of(ranking.rows, holds, &Ranked::result);
  };
  const bool shows_parts = has_any(is_charged);
  const char* time = shows_parts ? "total" : "median";
  TableWriter table(out, Format::table,
                    {"#",       "variant",    "device",     "block",  "grid",     "threads",
                     "ranks",   "params",     "cost",       time,     "interval", "run",
                     "prepare", "throughput", "of ceiling", "energy", "speed-up", "with transfers",
                     "samples", "timer",      "trial",      "note"});
  table.align_right({"#", "threads", "ranks", "cost", time, "interval", "run", "prepare",
                     "throughput", "of ceiling", "energy", "speed-up", "with transfers",
                     "samples"});
  table.hide_empty_columns();
  table.indent(2);
  std::array<std::size_t, 3> seen{};  // timed, skipped and failed
  std::size_t hidden = 0;
  for (const Ranked& ranked : ranking.rows) {
    const Result& result = ranked.result;
    const std::size_t kind = result.samples > 0 ? 0 : is_failure(result.outcome.status) ? 2 : 1;
    if (top == 0 || ++seen.at(kind) <= top) {
      table.add(row_of(ranked, ranking, shows_parts));
    } else {
      ++hidden;
    }
  }
  table.finish();
  if (hidden > 0) fmt::print(out, "  ... and {} more; --top 0 shows all\n", hidden);
  if (ranking.leaders > 1)
    fmt::print(out, "  The first {} are tied within noise.\n", ranking.leaders);
  if (has_any([](const Result& result) { return result.cost != 0; })) {
    fmt::print(out, "  The least cost ranks first, whatever its time.\n");
  }
  if (has_any([](const Result& result) { return result.is_disturbed; })) {
    fmt::print(out, "  A disturbed trial shared its device with other work, and has no place.\n");
  }
  fmt::print(out, "\n");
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

void print_rankings(std::FILE* out, const std::vector<Ranking>& rankings, std::size_t top) {
  for (const Ranking& ranking : rankings) print_ranking(out, ranking, top);
}

std::string count_statuses(const std::vector<Ranking>& rankings) {
  std::array<std::size_t, status_names.size()> counts{};
  std::size_t total = 0;
  for (const Ranking& ranking : rankings) {
    total += ranking.rows.size();
    for (const Ranked& row : ranking.rows)
      ++counts.at(static_cast<std::size_t>(row.result.outcome.status));
  }
  TextList parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts.at(i) > 0) parts.push_back(fmt::format("{} {}", counts.at(i), status_names.at(i)));
  }
  return plural(total, "trial") + (parts.empty() ? "" : ": ") + join(parts, ", ");
}

}  // namespace ksweep
