// How far a real may be from the right answer.
#pragma once

#include "verify/arrays.hpp"

namespace ksweep {

// For an output with an answer: the tolerance that it declares, or else the default.
ErrorBound bound_for(const GuardedArray& output);

}  // namespace ksweep
