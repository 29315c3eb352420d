// A lane's worker and what it holds. A lost worker becomes the outcome of the step that lost it,
// and the next step gets a new one.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "core/stopwatch.hpp"
#include "plan/plan.hpp"
#include "runner/machine_lock.hpp"
#include "runner/turns.hpp"
#include "runner/worker_process.hpp"

namespace ksweep {

class WorkerClient {
 public:
  // `worker` may be null.
  WorkerClient(const Experiment& experiment, Turns& turns, std::unique_ptr<WorkerProcess> worker,
               WaitListener waiting);

  // Before each group of trials. A worker has its GPUs to itself for as long as it lives, since it
  // holds memory there, and in exclusive-process mode nobody else could start. So it makes way
  // here.
  void take_turn_on(const DeviceInfo& device);
  // For the trials that follow. Another number of ranks needs another worker.
  void use_ranks(unsigned ranks);
  // Tells the kernels that want to know of these coming trials. It is only a hint, so whatever goes
  // wrong is left for the trials to meet.
  void foresee(const std::vector<const Trial*>& trials);
  // Opens the trial's problem first, if this worker has not.
  reply::Measured start(const Trial& trial, const TimerChoice& timer, double prune_limit_ms,
                        Allowance& allowance);
  // Gives no samples, and no failure, if the trial has to start again.
  reply::Measured take_samples(const Trial& trial, std::size_t count, double extra_checking_seconds,
                               Allowance& allowance);
  // Runs the trial once more, and writes its answer to files whose paths start with `stem`.
  reply::Measured save_answer(const Trial& trial, const std::string& stem, std::uint64_t limit);
  Outcome release(const Trial& trial);
  bool holds(const Trial& trial) const { return held_.contains(&trial); }

  // A wrong variant may have damaged its problem's own members, so no other variant runs in that
  // worker. Call this before any step; it may drop the trials that are held.
  void avoid_damage(const Trial& trial);
  // Whether other trials may have left memory in use.
  bool has_served_others(const Trial& trial) const {
    return served_.size() > served_.count(&trial);
  }
  void replace_worker();
  void close_problems();
  void dismiss();

 private:
  // Nothing if one of the worker's experiments went wrong, and the trial is to start again.
  std::optional<reply::Measured> measure(const Trial& trial, const Request& request,
                                         Allowance& allowance);
  bool leave_out(const Trial& trial, const Activity& failed, Status status);
  TrialSpec trial_spec(const Trial& trial, const TimerChoice& timer) const;
  Outcome launch();
  Outcome wake(const Trial& trial);
  Outcome open(const Problem& problem);
  // How much of the host a step needs: a share, every core, or every core and no other ksweep on
  // them.
  enum class Need { share, all, quiet };
  reply::Measured ask(const Request& request, Need need, Allowance& allowance);
  Allowance setup_allowance() const;

  const Experiment& experiment_;
  Turns& turns_;
  WaitListener waiting_;
  std::optional<MachineLock> gpu_lock_;  // before the worker, so that it outlives it
  Stopwatch gpu_turn_;
  std::unique_ptr<WorkerProcess> worker_;
  WorkerKind kind_ = WorkerKind::native;  // that the latest problem needs
  std::set<const Problem*> open_;
  std::map<std::pair<const Problem*, unsigned>, Outcome> unopenable_;  // with so many ranks
  std::map<unsigned, Outcome> unlaunchable_;
  unsigned ranks_ = 1;
  struct Held {
    std::size_t number;
    Timer timer;
  };
  std::map<const Trial*, Held> held_;
  std::size_t trials_started_ = 0;
  std::set<const Trial*> served_;
  const VariantInfo* wrong_variant_ = nullptr;  // since the problem was opened
  bool is_spoilt_ = false;
  std::map<std::string, Outcome> without_reference_;
  std::map<const void*, std::vector<Stage>> left_out_;  // for a problem, or for a configuration
  std::set<const DeviceInfo*> awake_;
};

}  // namespace ksweep
