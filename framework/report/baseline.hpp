// The trial of each ranking that its speed-ups are over.
#pragma once

#include <string>
#include <vector>

#include "report/ranking.hpp"
#include "store/lookup.hpp"

namespace ksweep {

// The slowest variant at its best setting or, if only one variant has a place, its slowest trial.
void set_usual_baseline(Ranking& ranking);

// The best undisturbed trial that fits `wanted`: a variant, or NAME=VALUE terms with commas between
// them. The rankings are of `trials`. Throws UsageError if no trial fits.
void set_baselines(std::vector<Ranking>& rankings, const Connection& database,
                   const Condition& trials, const std::string& wanted);

}  // namespace ksweep
