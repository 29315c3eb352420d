// Runs a schedule: a thread supervises each lane's worker, and the calling thread stores results.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runner/schedule.hpp"
#include "runner/worker_process.hpp"
#include "store/recorder.hpp"

namespace ksweep {

struct Progress {
  std::size_t total = 0;
  std::size_t stored = 0;
  std::size_t failed = 0;
  double advanced = 0;  // trials, with those under way counted in part
  const Trial* working_on = nullptr;
  std::string waiting_for;  // the latest device that another ksweep had, and which one
};

// Both are called from the thread that runs the campaign.
struct ProgressListener {
  std::function<void(const Trial&, const TrialRecord&, const Progress&)> stored;
  std::function<void(const Progress&)> ticked;  // several times a second
};

// Returns when the schedule or the time budget is used up, or a signal stops it; no worker is left.
// `spare_worker` may be null. Throws StoreError.
Progress run_schedule(Schedule& schedule, const Experiment& experiment, Recorder& recorder,
                      std::unique_ptr<WorkerProcess> spare_worker,
                      const ProgressListener& listener);

}  // namespace ksweep
