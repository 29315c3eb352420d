#include "report/html/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/html/markup.hpp"
#include "report/ranking_columns.hpp"

namespace ksweep::html {
namespace {

std::string sign_of(const Result& result) {
  if (is_failure(result.outcome.status)) return "×";
  return is_timed(result) ? "" : "–";
}

}  // namespace

std::string why_no_winner(const Result& best) {
  return best.is_disturbed ? "Other work disturbed every trial, so there is no winner"
                           : "No trial was verified, so there is no winner";
}

double slowest_over_best(const std::vector<Entry>& entries) {
  double slowest = 0;
  for (const Entry& entry : entries) slowest = std::max(slowest, entry.result().total.median);
  return ratio_of(slowest, entries.front().result().total.median);
}

std::string verdict_on_settings(const std::vector<Entry>& entries, const std::string& best_name,
                                double precision) {
  const Result& best = entries.front().result();
  if (!can_win(best)) return why_no_winner(best);
  std::size_t tied = 0;
  while (tied + 1 < entries.size() && can_win(entries[tied + 1].result()) &&
         is_tied_with(entries[tied + 1].result(), best, precision)) {
    ++tied;
  }
  return fmt::format("Fastest{}: {} at {}{}; the slowest takes {} as long",
                     best.cost != 0 ? " at the least cost" : "", shorten(best_name, 80),
                     time_text(best.total.median),
                     tied > 0 ? ", with " + plural(tied, "other") + " within noise" : "",
                     ratio_text(slowest_over_best(entries)));
}

HeatCell heat_cell_of(const Entry& entry, bool is_first) {
  const Result& result = entry.result();
  return {.ms = result.total.median,
          .sign = sign_of(result),
          .detail = occupancy_text(result),
          .doubts = doubts_of(result),
          .is_best = is_first && can_win(result),
          .tip = time_of(entry).tip};
}

std::string heat_signs_of(const std::vector<Entry>& entries) {
  std::set<std::string> signs;
  for (const Entry& entry : entries) signs.insert(sign_of(entry.result()));
  return dotted({signs.contains("×") ? "× failed" : "", signs.contains("–") ? "– skipped" : ""});
}

}  // namespace ksweep::html
