// A kernel that the plugin launches itself.
#pragma once

#include "call.hpp"
#include "ptx.hpp"

namespace ksweep::source {

// Device code, loaded.
class DeviceLibrary {
 public:
  explicit DeviceLibrary(std::string cubin);
  ~DeviceLibrary() { cudaLibraryUnload(handle_); }
  DeviceLibrary(const DeviceLibrary&) = delete;
  DeviceLibrary& operator=(const DeviceLibrary&) = delete;

  cudaLibrary_t handle() const { return handle_; }

 private:
  std::string cubin_;  // CUDA may read it until it is unloaded
  cudaLibrary_t handle_ = nullptr;
};

class DeviceCall : public Call {
 public:
  DeviceCall(const Program& program, const Job& job, std::shared_ptr<DeviceLibrary> library,
             const Entry& entry, const std::vector<Variable>& variables, Launch launch, Run& run);

  void run(Run& run) override { run.launch_loaded(launch_, kernel_, addresses_.data()); }

 private:
  void fit_to_cluster(Shape cluster, Run& run);

  std::shared_ptr<DeviceLibrary> library_;
  cudaKernel_t kernel_ = nullptr;
  Launch launch_;
  std::vector<std::vector<char>> parameters_;
  std::vector<void*> addresses_;
};

}  // namespace ksweep::source
