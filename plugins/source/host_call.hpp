// Host code that is called, and launches what it likes.
#pragma once

#include "call.hpp"
#include "host_library.hpp"

namespace ksweep::source {

class HostCall : public Call {
 public:
  // `values` are as from values_of.
  HostCall(const Program& program, const Job& job, std::shared_ptr<HostLibrary> library,
           const std::vector<Bits>& values, Run& run);

  void run(Run& run) override;

 private:
  std::shared_ptr<HostLibrary> library_;
  std::unique_ptr<ksweep_adapter::Runner> runner_;
  const Argument* returned_;
  void* returned_address_ = nullptr;
};

// Runs a reference on copies of the arrays that both the CPU and the GPU can reach, unless its code
// shows that it works on the GPU.
void run_host_reference(const Program& program, const Job& job,
                        const std::shared_ptr<HostLibrary>& library, Run& run);

}  // namespace ksweep::source
