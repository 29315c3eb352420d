// Whether a trial is right for fresh input too, and whether it has to be prepared again for that.
#pragma once

#include "worker/checker.hpp"
#include "worker/prepared_variant.hpp"

namespace ksweep {

struct FreshFindings {
  bool has_passed = false;
  bool reads_input = false;   // its preparation does
  bool is_unsettled = false;  // the trial has run on input that it was not prepared for
  std::string why_unverified;
  double kept_work_ms = 0;  // that its first run leaves in the problem, for later ones
};

struct FreshCheckSettings {
  bool is_weak = false;           // the checks cannot fail on the problem's own input
  bool spares_reference = false;  // the experiment states the answer, since it is slow to find
  double run_seconds = 0;         // with its check
};

// `trial` has been found right by `checker`. Throws StepFailed if it is wrong now.
FreshFindings check_on_fresh_input(PreparedVariant& trial, Checker& checker, const TrialSite& site,
                                   const FreshCheckSettings& settings);

}  // namespace ksweep
