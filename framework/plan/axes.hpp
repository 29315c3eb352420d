// The devices, block, grid and threads axes. Everything here throws InputError.
#pragma once

#include <string>
#include <vector>

#include "core/machine.hpp"
#include "core/shape.hpp"
#include "plan/experiment.hpp"

namespace ksweep {

struct DeviceChoice {
  bool wants_gpu = false;  // even if there is none, as with "all"
  bool wants_cpu = false;
  std::vector<const DeviceInfo*> gpus;
};

// "cpu", "gpu", "all" or "cuda:N".
std::string device_name(const Written& given);
DeviceChoice choose_devices(const Axis& devices, const Machine& machine);
// Looking for GPUs takes a moment, which a CPU-only experiment is spared.
bool may_use_gpus(const Experiment& experiment);

// "auto", or an axis that was left out, gives a shape that is not set.
std::vector<Shape> check_shapes(const Axis& shapes);
std::vector<unsigned> check_threads(const Axis& threads, const Machine& machine);

// Why no GPU can launch this; empty if one can.
std::string launch_limit(const Shape& block, const Shape& grid);

}  // namespace ksweep
