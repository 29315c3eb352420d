// Variants of one kernel from several plugins are ranked together only if they did the same job.
#pragma once

#include <string>
#include <unordered_map>

#include "runner/record.hpp"

namespace ksweep {

// A worker compares the plugins' inputs, and their arrays if they are alike. Where they are not,
// this compares the outputs that trials store.
class OutputAgreement {
 public:
  void settle(TrialResult& result);

 private:
  struct First {
    const PluginInfo* plugin;
    Values outputs;
    bool is_settled;
  };

  std::unordered_map<std::string, First> first_of_question_;
};

// Empty if the trial is ranked with the others.
std::string why_ranked_apart(const TrialResult& result);

}  // namespace ksweep
