// Orders a plan's trials so that each problem is built as seldom as it can be.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runner/search/search.hpp"
#include "store/campaigns.hpp"

namespace ksweep {

// One problem on one device and number of ranks, with a search for each answer that is asked of it.
struct Job {
  std::string problem_id;
  unsigned ranks = 1;
  std::vector<Search> searches;
};

// The work of one worker. Each GPU has a lane; the CPU's trials of a problem follow a GPU's.
using Lane = std::vector<Job>;

struct Schedule {
  std::vector<Lane> lanes;
  std::size_t to_run = 0;
  std::size_t already_done = 0;
};

// What is stored for a trial that need not run again.
using DoneLookup = std::function<std::optional<StoredTrial>(const Trial&)>;

Schedule make_schedule(const Plan& plan, const Experiment& experiment, const DoneLookup& done);

// How a stored or finished trial counts in a search.
double search_time(Status status, double median_ms);

}  // namespace ksweep
