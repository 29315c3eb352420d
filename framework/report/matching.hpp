// Which trials of two selections measure the same thing.
#pragma once

#include <string>
#include <vector>

#include "store/results.hpp"

namespace ksweep {

// The repeated trials of each side, oldest first. One side is empty if nothing matched.
struct Match {
  std::vector<Result> before;
  std::vector<Result> after;
  std::string why_unmatched;
  std::string old_timer;    // if the sides differ only in their timers, and so did not match
  bool is_covered = false;  // unmatched, but other runs of its setting did match

  // The latest trial.
  const Result& example() const { return after.empty() ? before.back() : after.back(); }
};

struct MatchRules {
  bool across_devices = false;
  bool only_best = false;  // each question's best setting, whatever its variant and shape
};

// Each trial is in at least one match, unless `only_best` leaves it out.
std::vector<Match> match_trials(std::vector<Result> before, std::vector<Result> after,
                                const MatchRules& rules);

}  // namespace ksweep
