// Writing a trial's answer to files, from a run of its own that is checked and not timed.
#pragma once

#include "worker/problem.hpp"

namespace ksweep {

// Throws StepFailed or DeviceError, and has then written nothing. Only rank 0 writes.
reply::Measured save_answer(OpenProblem& problem, const TrialSite& site,
                            const request::SaveAnswer& asked);

}  // namespace ksweep
