// The cost of a preparation that reads its input: it is made anew in the warm process, and timed
// together with whatever its first run takes longer than a later one.
#pragma once

#include "worker/checker.hpp"
#include "worker/prepared_variant.hpp"

namespace ksweep {

// Runs the variant once, from a reset, and checks it. Returns the run's time by the wall clock.
using CheckedRun = std::function<double(PreparedVariant&)>;

// `run_ms` is the time of a warm run.
Preparation measure_preparation(OpenProblem& problem, const TrialSite& site, double run_ms,
                                const CheckedRun& run);

}  // namespace ksweep
