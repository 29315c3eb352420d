// From a finished trial to what is stored.
#pragma once

#include "core/records.hpp"
#include "plan/plan.hpp"

namespace ksweep {

struct TrialResult {
  const Trial* trial;
  std::string started_at;
  Outcome outcome;
  Findings findings;
  std::vector<Sample> samples;
  bool is_cut_short = false;
};

TrialRecord make_record(TrialResult result, const MeasureSettings& measure);

// "pi n=1000 tuned cuda:0 block 16x16".
std::string describe(const Trial& trial);

}  // namespace ksweep
