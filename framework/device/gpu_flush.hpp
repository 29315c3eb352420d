// Emptying a GPU's L2 cache of a trial's data.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace ksweep {

// For a stream of the current GPU. It lives as long as the worker. Its calls throw DeviceError.
class L2Flush {
 public:
  L2Flush(int ordinal, cudaStream_t stream);

  // Leaves the cache full of written lines, which a run must then write back.
  void overwrite();
  // Pushes those out in turn. What a run's cache hints save of the writing back is not its due.
  void write_back();

 private:
  cudaStream_t stream_;
  int bytes_ = 0;
  int persisting_bytes_ = 0;
  std::byte* written_ = nullptr;
  std::byte* read_ = nullptr;
};

}  // namespace ksweep
