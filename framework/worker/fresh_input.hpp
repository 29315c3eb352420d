// Making a second problem with other input, on which a constant or a kept answer is wrong.
#pragma once

#include "worker/checker.hpp"

namespace ksweep {

// For the problem of `original`, whose outputs hold a right answer. It is kept with that problem.
// `trial` is the handle that prepare gave.
const FreshInput& find_fresh_input(Checker& original, void* trial, const TrialSite& site,
                                   FreshPurpose purpose);

}  // namespace ksweep
