// Checking an experiment against the node that a profile asks for, on a machine that is not it.
#pragma once

#include "cluster/site.hpp"
#include "plan/devices.hpp"
#include "plan/overrides.hpp"
#include "plan/plan.hpp"

namespace ksweep {

Machine promised_machine(const Site& site);

// A build without CUDA does not know the GPU variants of the build that the jobs will run. This
// invents those that the experiment asks for, so that all else can be checked.
void stand_in_for_gpu_variants(const Experiment& experiment, const Overrides& overrides,
                               Catalog& catalog);

// Returns warnings, and throws UsageError for what the jobs could not do.
TextList check_fit(const Plan& plan, const Site& site);

// The most that either time-out may be, if one job is to build a problem, find its reference answer
// and run a trial; nothing if they fit as they are.
std::optional<double> timeout_cap(const Site& site, const MeasureSettings& measure);

}  // namespace ksweep
