// Whether two sets of runs differ. docs/methods.md explains the statistics.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "report/noise.hpp"

namespace ksweep {

// In the order in which they are shown. The first four are regressions.
enum class Verdict {
  fails,
  unverified,
  costlier,
  slower,
  faster,
  fixed,
  too_noisy,
  same,
  disturbed,
  not_timed,
  unmatched,
};

constexpr std::array<std::string_view, 11> verdict_names{
    "now fails", "now unverified", "costlier",  "slower",    "faster",   "fixed",
    "too noisy", "same",           "disturbed", "not timed", "unmatched"};

constexpr std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}
constexpr bool is_regression(Verdict verdict) { return verdict <= Verdict::slower; }

// One trial, which counts as one observation however many samples it has.
struct Run {
  double log_total = 0;
  double scatter = 0;  // inside it, as far as that is taken to recur between runs
  NoiseModel model{};
};

// `samples` must not be empty.
Run summarize_run(const Result& trial, const std::vector<Sample>& samples);

struct Evidence {
  std::vector<Run> old_runs;  // neither is empty
  std::vector<Run> new_runs;
  double earlier_spread = 0;     // of other runs in the database
  bool on_another_unit = false;  // another card or machine, of the same model
};

struct Change {
  Verdict verdict = Verdict::unmatched;
  double old_ms = 0;  // 0, here and below: there is none
  double new_ms = 0;
  double ratio = 0;  // new over old
  double low = 0;
  double high = 0;
};

// The intervals of `comparisons` such changes hold all together with this probability.
constexpr double confidence = 0.99;

Change estimate_change(const Evidence& evidence, std::size_t comparisons,
                       std::optional<double> threshold);

}  // namespace ksweep
