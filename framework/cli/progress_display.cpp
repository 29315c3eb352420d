#include "cli/progress_display.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numbers.hpp"
#include "core/statistics.hpp"
#include "runner/record.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t bar_cells = 20;
// In a log, a long silence looks like a hang.
constexpr double longest_silence_seconds = 30;

std::string verdict_on(const TrialRecord& record) {
  std::string verdict(name_of(record.outcome.status));
  std::vector<double> times(record.samples.size());
  std::ranges::transform(record.samples, times.begin(), &Sample::ms);
  if (!times.empty()) verdict += ", " + format_time(median(times));
  return record.outcome.message.empty() ? verdict : verdict + ": " + record.outcome.message;
}

}  // namespace

ProgressDisplay::ProgressDisplay(Terminal& terminal, bool is_quiet, double budget_seconds)
    : terminal_(terminal), is_quiet_(is_quiet), budget_seconds_(budget_seconds) {}

ProgressDisplay::~ProgressDisplay() { terminal_.erase_bar(); }

void ProgressDisplay::show_stored(const Trial& trial, const TrialRecord& record,
                                  const Progress& progress) {
  if ((is_quiet_ || terminal_.has_bar()) && !is_failure(record.outcome.status)) return;
  // One fault of a problem or its reference fails all its trials, and is told once.
  std::string verdict = verdict_on(record);
  if (is_failure(record.outcome.status) && std::exchange(last_failure_, verdict) == verdict) {
    verdict = std::string(name_of(record.outcome.status)) + ", as above";
  }
  terminal_.print(printable(fmt::format("[{}/{}] {}: {}", progress.stored, progress.total,
                                        describe(trial), verdict)) +
                  "\n");
  since_line_ = {};
}

void ProgressDisplay::show_progress(const Progress& progress) {
  if (std::exchange(waiting_for_, progress.waiting_for) != progress.waiting_for) {
    terminal_.print("ksweep: waiting for " + progress.waiting_for + "\n");
  }
  const std::string left = time_left(progress);
  if (is_quiet_ || progress.working_on == nullptr) return;
  const std::string activity = printable(describe(*progress.working_on));
  if (terminal_.has_bar()) {
    const auto filled = static_cast<std::size_t>(
        bar_cells * std::min(progress.advanced / static_cast<double>(progress.total), 1.0));
    const std::string line = fmt::format(
        "[{}{}] {}/{}{}  {}  {}", std::string(filled, '#'), std::string(bar_cells - filled, '.'),
        progress.stored, progress.total,
        progress.failed > 0 ? fmt::format(", {} failed", progress.failed) : "", left, activity);
    terminal_.draw_bar(line);
  } else if (since_line_.seconds() > longest_silence_seconds) {
    terminal_.print(
        fmt::format("[{}/{}] {}; now {}\n", progress.stored, progress.total, left, activity));
    since_line_ = {};
  }
}

// Reckoned anew only when work advances, so that it counts down during a long run.
std::string ProgressDisplay::time_left(const Progress& progress) {
  const double now = since_start_.seconds();
  if (progress.advanced > advanced_) {
    advanced_ = progress.advanced;
    expected_end_ = now * static_cast<double>(progress.total) / advanced_;
    if (budget_seconds_ > 0) expected_end_ = std::min(expected_end_, budget_seconds_);
  }
  if (expected_end_ <= now) return format_duration(std::ceil(now)) + " so far";
  return format_duration(std::ceil(expected_end_ - now)) + " left";
}

}  // namespace ksweep
