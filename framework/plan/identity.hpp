// When two trials count as the same. The hashes are stored, so their recipes must never change.
#pragma once

#include <string>

#include "plan/plan.hpp"

namespace ksweep {

// A trial's place in a campaign. A later trial in the same slot supersedes the earlier one.
std::string slot_of(const Trial& trial);

// Equal only if a stored trial may stand for this one.
std::string resume_key(const Trial& trial, const MeasureSettings& measure);

// Equal for trials that answer the same question on the same device.
std::string rivalry_of(const Trial& trial);

// The inverse of each other.
Values to_values(const std::vector<Expectation>& expected);
std::vector<Expectation> to_expectations(const Values& values);

}  // namespace ksweep
