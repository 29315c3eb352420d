// Making a second problem with other input, on which a constant or a kept answer is wrong.
#pragma once

#include "worker/checker.hpp"

namespace ksweep {

// For the problem of `original`, whose checks are weak or not. It is kept with that problem.
const FreshInput& find_fresh_input(Checker& original, const TrialSite& site, bool is_weak);

}  // namespace ksweep
