// A sweep's `expect` as it is stored.
#pragma once

#include <vector>

#include "core/measurement.hpp"

namespace ksweep {

// The inverse of each other.
Values to_values(const std::vector<Expectation>& expected);
std::vector<Expectation> to_expectations(const Values& values);

}  // namespace ksweep
