// Compiling trials for an architecture that need not be here.
#pragma once

#include <functional>

#include "plan/plan.hpp"

namespace ksweep {

// "sm_90" for that, for "90", "9.0" and "sm_90a". Throws UsageError.
std::string architecture_named(const std::string& text);

// Trials of kernels that compile nothing are left out. Throws UsageError if a worker is lost.
void precompile(const std::vector<const Trial*>& trials, const Experiment& experiment,
                const std::string& architecture,
                const std::function<void(const Trial&, const Outcome&)>& report);

}  // namespace ksweep
