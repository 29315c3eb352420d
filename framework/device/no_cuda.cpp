// Stands in for the GPU code in a build without CUDA.
#include "device/device.hpp"

namespace ksweep {

constexpr const char* reason =
    "ksweep was built without CUDA; install the CUDA toolkit (12.0 or newer) and build it again";

std::unique_ptr<Device> open_gpus(const std::vector<int>& /*ordinals*/) {
  throw DeviceError(Status::error, reason);
}

int count_gpus() { return 0; }

void find_gpus(Machine& machine) { machine.why_no_gpu = reason; }

}  // namespace ksweep
