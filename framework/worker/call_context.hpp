// Builds the ksweep_context for a plugin's calls, and owns what it points to.
#pragma once

#include <ksweep/abi.h>

#include <list>
#include <vector>

#include "core/messages.hpp"
#include "worker/host_calls.hpp"

namespace ksweep {

class CallContext {
 public:
  // `trial` is left empty for the calls that concern only the problem.
  CallContext(const HostCalls& host, const ksweep_kernel& kernel, ProblemSpec problem,
              TrialSpec trial = {}, const std::vector<GpuStream>& gpus = {});
  CallContext(const CallContext&) = delete;
  CallContext& operator=(const CallContext&) = delete;

  // With the trial's threads.
  const ksweep_context* for_running(bool record_launches = false);
  // With every core that falls to this rank.
  const ksweep_context* for_setting_up();

  // Marks the problem as fresh input.
  void set_original(Arrays& arrays);
  void prepare_alone() { raw_.prepares_alone = 1; }
  void set_save_limit(std::uint64_t limit) { raw_.save_limit = limit; }

 private:
  ksweep_value to_abi(const std::string& name, const Value& value);

  ProblemSpec problem_;
  TrialSpec trial_;
  std::list<std::vector<const char*>> text_lists_;
  std::list<std::string> spellings_;
  std::vector<ksweep_value> params_;
  std::vector<ksweep_value> expected_;
  std::vector<const char*> unsettled_;
  std::vector<ksweep_gpu> gpus_;
  std::vector<const ksweep_array*> original_arrays_;
  unsigned cores_;
  ksweep_context raw_{};
};

}  // namespace ksweep
