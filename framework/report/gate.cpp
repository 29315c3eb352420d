#include "report/gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/total.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

bool is_worse(const Comparison& comparison) {
  const Match& match = comparison.match;
  const bool is_new_failure =
      match.before.empty() && std::ranges::any_of(match.after, [](const Result& trial) {
        return is_failure(trial.outcome.status);
      });
  return is_new_failure || (is_regression(comparison.change.verdict) &&
                            comparison.change.verdict != Verdict::unverified);
}

bool is_unverified(const Comparison& comparison) {
  return std::ranges::any_of(comparison.match.after, [](const Result& trial) {
    return trial.outcome.status == Status::unverified;
  });
}

// OLD ran it, and NEW lacks it or skipped it.
bool is_lacking(const Match& match) {
  return !match.is_covered && std::ranges::any_of(match.before, is_timed) &&
         std::ranges::all_of(match.after, [](const Result& trial) {
           return trial.outcome.status == Status::skipped;
         });
}

bool is_missing(const Comparison& comparison) {
  return is_lacking(comparison.match) && comparison.match.old_timer.empty();
}

bool has_other_timer(const Comparison& comparison) {
  return is_lacking(comparison.match) && !comparison.match.old_timer.empty();
}

bool is_disturbed(const Comparison& comparison) {
  return comparison.change.verdict == Verdict::disturbed;
}

bool has_other_cache(const Comparison& comparison) {
  const Match& match = comparison.match;
  return comparison.change.ratio > 0 && match.before.back().cache != match.after.back().cache;
}

// `gated` is asked for a whole campaign, and gives way to `events` where a variant needs that.
std::string timer_to_ask_for(const std::vector<Comparison>& comparisons) {
  std::set<std::string> timers;
  for (const Comparison& comparison : comparisons) {
    if (has_other_timer(comparison)) timers.insert(comparison.match.old_timer);
  }
  return timers.empty() || timers.contains("gated") ? "gated" : *timers.begin();
}

}  // namespace

Objections objections_to(const std::vector<Comparison>& comparisons, bool allows_missing) {
  Objections objections;
  const auto object = [&](TextList& list, bool (*holds)(const Comparison&),
                          const std::string& what) {
    if (const std::size_t count = std::ranges::count_if(comparisons, holds)) {
      list.push_back(plural(count, "trial") + " " + what);
    }
  };
  object(objections.faults, is_worse, "got slower, got costlier or newly failed");
  object(objections.faults, is_unverified,
         "of NEW went unverified; an answer must be checked, by a reference or by `expect`");
  if (!allows_missing) {
    object(objections.faults, is_missing,
           "of OLD did not run in NEW; run what is missing, or add --allow-missing");
  }
  object(
      objections.doubts, has_other_timer,
      fmt::format("of OLD did not match because NEW has another timer, which reads the same kernel "
                  "differently; run NEW with --timer {}, or measure OLD again",
                  timer_to_ask_for(comparisons)));
  object(objections.doubts, has_other_cache,
         "had a hot cache on one side and a cold one on the other, which may hide a change; run "
         "both with the same --cache");
  object(objections.doubts, is_disturbed,
         "could not be compared because other work disturbed one side; run that side again");
  return objections;
}

}  // namespace ksweep
