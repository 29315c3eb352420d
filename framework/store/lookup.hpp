// Finding stored things by what a user types. Throws UsageError if there is none, or several.
#pragma once

#include <string>

#include "store/sqlite.hpp"

namespace ksweep {

// The whole id of the one trial that starts with `prefix`.
std::string find_trial(const Connection& database, const std::string& prefix);

// All that it takes to run a stored trial again.
struct TrialRecipe {
  std::string id;
  std::string experiment;
  std::string directory;
  std::string measure_json;
  std::string kernel;
  std::string variant;
  std::string params_json;
  std::string recipe_json;
  std::string device;
  std::string device_name;
  std::string grid_asked;
  std::int64_t threads = 0;
  std::string verdict;  // "ok, 1.234 ms"
};

TrialRecipe recipe_of(const Connection& database, const std::string& trial_id);

}  // namespace ksweep
