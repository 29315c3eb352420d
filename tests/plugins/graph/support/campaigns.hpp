// Runs graph kernels through the real ksweep.
#pragma once

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/session.hpp"

// Declares `body(device)` as two test cases, so that a machine with no GPU shows what it skipped.
#define TEST_ON_CPU_AND_GPU(name, body)               \
  TEST_CASE(name " on the CPU") { body("cpu"); }      \
  TEST_CASE(name " on the GPU", "[gpu]") {            \
    SKIP_UNLESS(::ksweep::test::has_gpu(), "no GPU"); \
    body("gpu");                                      \
  }                                                   \
  static_assert(true)

namespace ksweep::test {

struct GraphSweep {
  std::string kernel;
  std::string device;               // "cpu" or "gpu"
  std::vector<std::string> graphs;  // paths or generators
  std::string params;               // more of them, as in "k = [3, 4]"
  std::string settings;             // more lines, as in "variants = ['simple']"
};

// For `settings`: several thread counts, or block shapes with whole, partial and single-lane warps.
std::string many_shapes(const std::string& device);

// An experiment that runs each trial once.
std::string experiment_of(const std::vector<GraphSweep>& sweeps);

// Runs the sweeps, and requires that there are trials and that all are `ok`. A trial's record holds
// its parameters and outputs by name, `verified_by`, and a `label` for messages.
std::vector<Record> run_verified(const Session& session, const std::vector<GraphSweep>& sweeps);

}  // namespace ksweep::test
