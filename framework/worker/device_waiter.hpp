// Waiting for another process to finish with a GPU.
#pragma once

#include <optional>

#include "core/stopwatch.hpp"
#include "device/device.hpp"

namespace ksweep {

class ActivityReporter;

// One for all of a worker's trials, so that they do not each wait in vain.
class DeviceWaiter {
 public:
  // For a device that has just been found shared. False if patience runs out first.
  bool await(Device& device, ActivityReporter& activity);

 private:
  double waited_seconds_ = 0;
  std::optional<Stopwatch> since_shared_;
};

}  // namespace ksweep
