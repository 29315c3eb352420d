// A profiler's counters, kept beside the trial that was replayed.
#pragma once

#include <string>
#include <vector>

#include "store/sqlite.hpp"

namespace ksweep {

struct Counter {
  std::int64_t launch = 0;
  std::string function;
  std::string metric;
  double value = 0;
  std::string unit;
};

// The plugin and the device are those of the replay, which may no longer be the trial's.
struct ProfileRecord {
  std::string trial_id;
  std::string plugin_hash;
  std::string device_name;
  std::vector<Counter> counters;
};

void store_profile(const Connection& database, const ProfileRecord& profile);

}  // namespace ksweep
