#include "worker/preparation.hpp"

#include <algorithm>

#include "core/statistics.hpp"
#include "core/stopwatch.hpp"

namespace ksweep {
namespace {

// Calling a plugin that has nothing to prepare takes no longer.
constexpr double negligible_ms = 0.005;
// A first run that is slower by less than this share may be so by chance.
constexpr double least_excess = 0.1;
// After a longer run a second one is not worth its time, and the warm trial's stands in.
constexpr double longest_paired_run_ms = 100;

}  // namespace

Preparation measure_preparation(OpenProblem& problem, const TrialSite& site, double run_ms,
                                const CheckedRun& run) {
  const bool has_runs = !site.ranks.any(run_ms / 1000 >= site.spec.longest_fresh_run_seconds);
  const bool is_paired = has_runs && !site.ranks.any(run_ms > longest_paired_run_ms);
  std::vector<double> preparing;
  std::vector<double> excess;
  const Stopwatch measuring;
  do {
    site.activity.enter(Stage::timing_preparation);
    PreparedVariant variant(problem, site);
    preparing.push_back(variant.prepare_alone());
    const double first_ms = has_runs ? run(variant) : 0;
    excess.push_back(has_runs ? first_ms - (is_paired ? run(variant) : run_ms) : 0);
  } while (has_runs &&
           !site.ranks.any(has_enough_preparations(preparing.size(), measuring.seconds())));
  site.activity.enter(Stage::trial);

  if (std::ranges::min(excess) > 0 && median(excess) > least_excess * run_ms) {
    std::ranges::transform(preparing, excess, preparing.begin(), std::plus());
  }
  const Summary summary = summarize(preparing);
  if (summary.median < negligible_ms) return {};
  return {summary.median, summary.ci_low, summary.ci_high};
}

}  // namespace ksweep
