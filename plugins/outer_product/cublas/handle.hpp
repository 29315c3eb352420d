// cuBLAS on one stream, through the module beside the plugin.
#pragma once

#include <memory>

#include "module.hpp"

namespace cublas {

// What goes wrong ends the trial.
class Handle {
 public:
  explicit Handle(cudaStream_t stream);

  void multiply(const Gemm& gemm) const;

 private:
  const Calls& calls_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace cublas
