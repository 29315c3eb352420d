// Command lines for Nsight Compute and Nsight Systems, and reading the former's counters.
#pragma once

#include <string>
#include <vector>

#include "core/value.hpp"
#include "store/profiles.hpp"

namespace ksweep {

struct ProfilerRequest {
  std::string tool;    // "ncu" or "nsys"
  std::string report;  // the file for it, with its extension
  bool keeps_report = false;
  bool keeps_caches = false;  // for a hot trial
  TextList metrics;           // besides the main ones
  TextList flags;             // the user's, passed on
};

// Runs `command` under the tool, with its output on standard error. Returns the command's exit
// status. Throws UsageError if the tool is not installed.
int run_profiler(const ProfilerRequest& request, const TextList& command);

// Of the file that the tool writes.
std::string report_extension(const ProfilerRequest& request);

// From ncu's report.
std::vector<Counter> read_counters(const ProfilerRequest& request);

}  // namespace ksweep
