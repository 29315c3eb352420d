// Sets what a run asks of its device against what the device can do.
#pragma once

#include "core/measurement.hpp"
#include "device/device.hpp"
#include "verify/answers.hpp"

namespace ksweep {

// `stated` is the problem's own word, if it gave any. `answered` are the outputs with an answer.
// `run_ms` is 0 if unknown.
Ceiling nearest_ceiling(const std::optional<Demand>& stated, const Work& work, Arrays& arrays,
                        const Outputs& answered, double run_ms, Device& device);

}  // namespace ksweep
