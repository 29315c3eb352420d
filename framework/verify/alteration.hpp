// Fresh values for an input, where another seed is not enough.
#pragma once

#include "verify/arrays.hpp"

namespace ksweep {

// Altered input may be outside of what the problem is defined for, so a kernel that fails on it is
// not for that reason wrong.
enum class Alteration {
  none,
  nudged,   // for input that no seed changes: stays within its range
  widened,  // for input that does not show whether a kernel works: goes far out, and moves along
};

// Integers beside real inputs are probably indices, and so stay within their range.
void alter(const GuardedArray& input, Alteration how, bool is_beside_reals);

}  // namespace ksweep
