// Fresh values for an input, where another seed is not enough.
#pragma once

#include "verify/arrays.hpp"

namespace ksweep {

// Altered input may be outside of what the problem is defined for, so a kernel that fails on it is
// not for that reason wrong.
enum class Alteration {
  none,
  nudged,   // for input that no seed changes: stays within its range
  widened,  // for input that does not show whether a kernel works: goes far out on both sides
};

void alter(const GuardedArray& input, Alteration how);

}  // namespace ksweep
