// The best setting for each kernel, problem and model of device, across campaigns.
#pragma once

#include <string>
#include <vector>

#include "store/lookup.hpp"
#include "store/results.hpp"

namespace ksweep {

struct BestSetting {
  Result trial;      // its total is for the latest `reuse` among its rivals
  std::string name;  // the kernel's, or its source file's if the kernel is given one
  Values problem;    // the parameters that decide the answer
  Values tuned;      // the others
  Shape block;       // not set on the CPU
  TextList flags;    // that compile the same code
  std::string function;
};

struct BestSettings {
  std::vector<BestSetting> settings;  // by name, problem and device
  TextList remarks;                   // on trials that were left out
};

// docs/best.md has the rules.
BestSettings find_best_settings(const Connection& database, Condition trials);

}  // namespace ksweep
