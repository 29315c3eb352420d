#include "report/basis.hpp"

#include "report/total.hpp"

namespace ksweep {

Basis::Basis(const Match& match) : reuse_(match.example().reuse) {
  bool both_know_preparation = true;
  for (const std::vector<Result>* side : {&match.before, &match.after}) {
    bool knows_preparation = false;
    for (const Result& trial : *side) {
      if (!is_evidence(trial) || !trial.preparation) continue;
      knows_preparation = true;
      is_charged_ = is_charged_ || is_charged(trial);
      has_other_reuse_ = has_other_reuse_ || (is_charged(trial) && trial.reuse != reuse_);
    }
    both_know_preparation = both_know_preparation && knows_preparation;
  }
  is_run_alone_ = is_charged_ && !both_know_preparation;
}

std::vector<Result> Basis::restate(const std::vector<Result>& trials) const {
  std::vector<Result> restated;
  for (const Result& trial : trials) {
    if (!is_evidence(trial)) continue;
    if (is_run_alone_) {
      restated.push_back(run_alone(trial));
    } else if (trial.preparation || !is_charged_) {
      restated.push_back(at_reuse(trial, reuse_));
    }
  }
  return restated;
}

std::string Basis::note() const {
  if (is_run_alone_)
    return "the runs alone (median_ms): one side is from before preparation was charged";
  return has_other_reuse_ ? "reuse differs: both totals are for reuse = " + std::to_string(reuse_)
                          : "";
}

}  // namespace ksweep
