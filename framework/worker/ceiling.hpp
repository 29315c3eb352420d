// Sets what a run asks of its device against what the device can do.
#pragma once

#include "core/measurement.hpp"
#include "device/device.hpp"

namespace ksweep {

// A small run's time is latency, which no ceiling describes.
bool is_worth_a_ceiling(const Demand& demand);

Ceiling nearest_ceiling(const Demand& demand, Device& device);

}  // namespace ksweep
