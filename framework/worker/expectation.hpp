// Compares a trial's outputs with the values that the experiment states.
#pragma once

#include <vector>

#include "core/measurement.hpp"

namespace ksweep {

// Throws StepFailed (wrong) at a mismatch. True if something is stated and all of it was output.
bool meets_expectations(const std::vector<Expectation>& expected, const Values& outputs);

}  // namespace ksweep
