// Whether a problem's checks can fail at all, which is found by showing them wrong answers.
#pragma once

#include "worker/checker.hpp"

namespace ksweep {

// It overwrites the outputs. `trial` is the handle that prepare gave.
CheckTest test_checks(Checker& checker, const TrialSite& site, void* trial);

}  // namespace ksweep
