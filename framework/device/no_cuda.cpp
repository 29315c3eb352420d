// Stands in for the GPU code in a build without CUDA.
#include "device/device.hpp"

namespace ksweep {

constexpr const char* reason =
    "ksweep was built without CUDA; install the CUDA toolkit (12.0 or newer) and build it again";

std::unique_ptr<Device> open_gpu(int /*ordinal*/) { throw DeviceError(Status::error, reason); }

void find_gpus(Machine& machine) { machine.why_no_gpu = reason; }

}  // namespace ksweep
