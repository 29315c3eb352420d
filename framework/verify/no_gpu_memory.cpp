// Stands in for the GPU code in a build without CUDA, whose devices have no GPU.
#include "verify/memory.hpp"

namespace ksweep {

std::unique_ptr<Memory> gpu_memory(GpuStream /*gpu*/) {
  throw DeviceError(Status::error, "ksweep was built without CUDA");
}

}  // namespace ksweep
