// The energy of one run. A GPU's counter moves only about ten times a second, so the run is
// repeated, and what the GPU draws between runs is measured apart and taken off.
#pragma once

#include <functional>
#include <optional>

#include "device/device.hpp"

namespace ksweep {

// While `step` is repeated. Nothing if the device has no counter.
std::optional<double> mean_watts(Device& device, const std::function<void()>& step);

// `run` resets, runs, and returns the milliseconds of the run alone.
std::optional<double> joules_of_run(Device& device, const std::function<double()>& run,
                                    double watts_between_runs);

}  // namespace ksweep
