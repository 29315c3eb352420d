// Where and from what a campaign is run.
#pragma once

#include "core/records.hpp"
#include "plan/experiment.hpp"

namespace ksweep {

// The commit is that of the repository that holds the experiment, or else the current folder.
InvocationRecord describe_invocation(const Experiment& experiment, const Machine& machine);

}  // namespace ksweep
