// Two selections of stored trials, set side by side.
#pragma once

#include <optional>
#include <vector>

#include "report/change.hpp"
#include "report/matching.hpp"
#include "store/lookup.hpp"

namespace ksweep {

struct Comparison {
  Match match;
  Change change;
  double ratio_with_transfers = 0;  // only between the CPU and a GPU
  TextList notes;  // why it failed or is unmatched, and what else differs besides the code
};

struct ComparisonRequest {
  Condition before;
  Condition after;
  MatchRules rules;
  std::optional<double> threshold;  // as a fraction
};

// Regressions come first. Superseded trials are left out, and a trial that both conditions cover
// counts only for the narrower. Throws UsageError if a side has no trials.
std::vector<Comparison> compare(const Connection& database, const ComparisonRequest& request);

}  // namespace ksweep
