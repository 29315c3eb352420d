// Builds the ksweep_context for a plugin's calls, and owns what it points to.
#pragma once

#include <ksweep/abi.h>

#include <list>
#include <vector>

#include "core/messages.hpp"

namespace ksweep {

class CallContext {
 public:
  // `trial` is left empty for the calls that concern only the problem.
  CallContext(const ksweep_host* host, const ksweep_kernel& kernel, ProblemSpec problem,
              TrialSpec trial = {}, void* stream = nullptr);
  CallContext(const CallContext&) = delete;
  CallContext& operator=(const CallContext&) = delete;

  // With the trial's threads.
  const ksweep_context* for_running(bool record_launches = false);
  // With every core.
  const ksweep_context* for_setting_up();

 private:
  ksweep_value to_abi(const std::string& name, const Value& value);

  ProblemSpec problem_;
  TrialSpec trial_;
  std::list<std::vector<const char*>> text_lists_;
  std::vector<ksweep_value> params_;
  std::vector<ksweep_value> expected_;
  ksweep_gpu gpu_;
  ksweep_context raw_{};
};

}  // namespace ksweep
