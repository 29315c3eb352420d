// Decides which trials of a problem share their loaded code, and whose build its reference has.
#pragma once

#include "call.hpp"
#include "checked_job.hpp"
#include "device_call.hpp"
#include "host_call.hpp"

namespace ksweep::source {

// Its calls throw Failure.
class Loader {
 public:
  Loader(const Program& program, Compiler& compiler) : program_(program), compiler_(compiler) {}

  // Without those of trials whose parameters are at fault.
  std::vector<Build> builds_for(const std::vector<Context>& trials,
                                const std::string& architecture);

  std::unique_ptr<Call> load(const CheckedJob& checked, Run& run);
  // The job that stands for a trial's reference.
  Job reference_for(const Job& own, const Context& trial);
  void run_reference(const Job& own, Run& run);

 private:
  const Job& chosen_reference(const Job& job, const Context& trial);

  const Program& program_;
  Compiler& compiler_;
  std::map<std::string, std::weak_ptr<DeviceLibrary>> device_libraries_;
  std::map<std::string, std::weak_ptr<HostCopies>> host_copies_;
  std::shared_ptr<Job> reference_;
};

}  // namespace ksweep::source
