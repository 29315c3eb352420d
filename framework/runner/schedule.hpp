// Orders a plan's trials so that each problem is built as seldom as it can be.
#pragma once

#include <optional>
#include <vector>

#include "runner/search/experience.hpp"
#include "runner/search/search.hpp"

namespace ksweep {

// One problem on one device and number of ranks, with a search for each answer that is asked of it.
struct Job {
  Key problem = 0;
  unsigned ranks = 1;
  std::vector<Search> searches;
};

// The work of one worker. Each GPU has a lane; the CPU's trials of a problem follow a GPU's.
using Lane = std::vector<Job>;

struct Schedule {
  std::vector<Lane> lanes;
  std::size_t to_run = 0;
  std::size_t already_done = 0;
  unsigned cores = 1;
  std::unique_ptr<Experience> experience;
};

// A trial of the plan for which its campaign has a row.
struct HeldTrial {
  const Trial* trial;
  std::optional<StoredTrial> done;  // nothing if it has to run again
};

// Throws UsageError.
Schedule make_schedule(const Plan& plan, const Experiment& experiment,
                       const std::vector<HeldTrial>& held = {},
                       std::unique_ptr<Experience> experience = std::make_unique<Experience>());

}  // namespace ksweep
