#include "runner/supervisor.hpp"

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <thread>
#include <utility>

#include <random>
#include "core/stopwatch.hpp"
#include "runner/agreement.hpp"
#include "runner/group.hpp"
#include "runner/interrupts.hpp"

namespace ksweep {
namespace {

// Storing wakes a core and the disk, so results are gathered for this long first.
constexpr std::chrono::milliseconds storing_interval{200};

// What the lanes tell the storing thread.
struct Mailbox {
  std::mutex mutex;
  std::condition_variable lane_ended;
  std::vector<TrialResult> results;
  Progress progress;
  std::size_t lanes_running = 0;
  std::exception_ptr error;
};

// One from each search in turn, so that a time budget is shared among them.
std::deque<Candidate> next_candidates(Job& job, bool take_turns) {
  std::vector<std::pair<std::size_t, Candidate>> numbered;
  for (Search& search : job.searches) {
    for (std::size_t turn = 0; const Trial* trial : search.ask()) {
      numbered.emplace_back(take_turns ? turn++ : 0, Candidate{trial, &search});
    }
  }
  std::ranges::stable_sort(numbered, {}, [](const auto& entry) { return entry.first; });
  std::deque<Candidate> candidates;
  for (const auto& entry : numbered) candidates.push_back(entry.second);
  return candidates;
}

class LaneRunner {
 public:
  LaneRunner(const Experiment& experiment, unsigned cores, Turns& turns, Mailbox& mailbox,
             std::unique_ptr<WorkerProcess> worker)
      : experiment_(experiment),
        client_(experiment, turns, std::move(worker),
                [&mailbox](const std::string& what) {
                  const std::scoped_lock lock(mailbox.mutex);
                  mailbox.progress.waiting_for = what;
                }),
        random_(experiment.measure.seed),
        cores_(cores) {
    events_.working_on = [&mailbox](const Trial& trial) {
      const std::scoped_lock lock(mailbox.mutex);
      mailbox.progress.working_on = &trial;
    };
    events_.advanced = [&mailbox](double trials) {
      const std::scoped_lock lock(mailbox.mutex);
      mailbox.progress.advanced += trials;
    };
    events_.finished = [&mailbox](TrialResult result) {
      const std::scoped_lock lock(mailbox.mutex);
      mailbox.results.push_back(std::move(result));
    };
    events_.seconds_left = [this] { return job_deadline_ - clock_.seconds(); };
  }

  void run(Lane& lane) {
    const double budget = experiment_.search.seconds > 0 ? experiment_.search.seconds : INFINITY;
    std::vector<Job*> unfinished;
    for (Job& job : lane) unfinished.push_back(&job);
    // Under a time budget, what the small jobs leave over goes to the large in a further pass.
    Key open_problem = 0;
    while (!unfinished.empty() && clock_.seconds() < budget) {
      for (std::size_t i = 0; i < unfinished.size() && clock_.seconds() < budget; ++i) {
        const double now = clock_.seconds();
        job_deadline_ = now + (budget - now) / static_cast<double>(unfinished.size() - i);
        if (std::exchange(open_problem, unfinished[i]->problem) != unfinished[i]->problem) {
          client_.close_problems();
        }
        run(*unfinished[i]);
      }
      std::erase_if(unfinished, [](const Job* job) {
        return std::ranges::all_of(job->searches,
                                   [](const Search& search) { return search.trials_left() == 0; });
      });
    }
    client_.dismiss();
  }

 private:
  void run(Job& job) {
    client_.use_ranks(job.ranks);
    do {
      std::deque<Candidate> waiting = next_candidates(job, experiment_.search.seconds > 0);
      if (waiting.empty()) return;
      std::vector<Candidate> set_aside;
      do {
        for (const Candidate& candidate : run_group(waiting)) set_aside.push_back(candidate);
      } while (!waiting.empty() && has_time());
      for (const Candidate& candidate : set_aside) {
        if (client_.has_served_others(*candidate.trial)) client_.replace_worker();
        std::deque<Candidate> alone{candidate};
        run_group(alone);
      }
    } while (has_time());
  }

  std::vector<Candidate> run_group(std::deque<Candidate>& waiting) {
    client_.take_turn_on(*waiting.front().trial->device);
    Group group(client_, experiment_, events_);
    try {
      std::size_t foreseen = 0;
      do {
        if (foreseen == 0) foreseen = foresee(waiting);
        group.admit(waiting.front());
        waiting.pop_front();
        --foreseen;
      } while (!waiting.empty() && !group.is_full() && has_time());
      return group.sample(random_);
    } catch (const Stopped&) {
      group.keep_leaders();
      throw;
    }
  }

  // Returns of how many. Under a time budget most of the waiting trials may never start, so they
  // are taken a round of the cores at a time, or as many rounds as fit in a tenth of the time left.
  std::size_t foresee(const std::deque<Candidate>& waiting) {
    const auto cores = static_cast<double>(cores_);
    double most = largest_group;
    if (experiment_.search.seconds > 0) {
      const double fitting =
          seconds_to_foresee_ > 0 ? events_.seconds_left() / 10 / seconds_to_foresee_ : 0;
      most = std::min(most, cores * std::max(std::floor(fitting / cores), 1.0));
    }
    std::vector<const Trial*> coming(std::min(static_cast<std::size_t>(most), waiting.size()));
    for (std::size_t i = 0; i < coming.size(); ++i) coming[i] = waiting[i].trial;
    const Stopwatch foreseeing;
    client_.foresee(coming);
    seconds_to_foresee_ = foreseeing.seconds() / static_cast<double>(coming.size());
    return coming.size();
  }

  bool has_time() const { return events_.seconds_left() > 0; }

  const Experiment& experiment_;
  WorkerClient client_;
  std::mt19937_64 random_;
  GroupEvents events_;
  Stopwatch clock_;
  double job_deadline_ = 0;
  std::size_t cores_;
  double seconds_to_foresee_ = 0;  // one trial, the last time
};

void supervise(Lane& lane, const Experiment& experiment, unsigned cores, Turns& turns,
               Mailbox& mailbox, std::unique_ptr<WorkerProcess> worker) {
  std::exception_ptr error;
  try {
    LaneRunner(experiment, cores, turns, mailbox, std::move(worker)).run(lane);
  } catch (const Stopped&) {
    // Unwinding has killed the worker. Its unfinished trials are left for --resume.
    error = nullptr;
  } catch (const InputError& fault) {
    error = std::make_exception_ptr(experiment.located(fault));
    request_stop();
  } catch (...) {
    error = std::current_exception();
    request_stop();
  }
  const std::scoped_lock lock(mailbox.mutex);
  if (error) mailbox.error = error;
  --mailbox.lanes_running;
  mailbox.lane_ended.notify_one();
}

Progress store_results(Mailbox& mailbox, const Experiment& experiment, Recorder& recorder,
                       const ProgressListener& listener) {
  Progress progress;
  OutputAgreement agreement;
  for (bool is_over = false; !is_over;) {
    std::unique_lock lock(mailbox.mutex);
    is_over = mailbox.lane_ended.wait_for(lock, storing_interval,
                                          [&] { return mailbox.lanes_running == 0; });
    std::vector<TrialResult> results = std::exchange(mailbox.results, {});
    progress = {mailbox.progress.total,
                progress.stored,
                progress.failed,
                mailbox.progress.advanced,
                mailbox.progress.working_on,
                mailbox.progress.waiting_for};
    lock.unlock();

    std::vector<TrialRecord> records;
    std::vector<const Trial*> trials;
    for (TrialResult& result : results) {
      agreement.settle(result);
      trials.push_back(result.is_cut_short ? nullptr : result.trial);
      records.push_back(make_record(std::move(result), experiment.measure));
    }
    recorder.store(records);
    for (std::size_t i = 0; i < records.size(); ++i) {
      if (trials[i] == nullptr) continue;  // it is still to be run
      ++progress.stored;
      progress.failed += is_failure(records[i].outcome.status) ? 1 : 0;
      listener.stored(*trials[i], records[i], progress);
    }
    listener.ticked(progress);
  }
  return progress;
}

}  // namespace

Progress run_schedule(Schedule& schedule, const Experiment& experiment, Recorder& recorder,
                      std::unique_ptr<WorkerProcess> spare_worker,
                      const ProgressListener& listener) {
  stop_gently_on_signals();
  Turns turns;
  Mailbox mailbox;
  mailbox.progress.total = schedule.to_run;
  mailbox.lanes_running = schedule.lanes.size();
  std::vector<std::jthread> supervisors;
  try {
    for (Lane& lane : schedule.lanes) {
      supervisors.emplace_back(supervise, std::ref(lane), std::cref(experiment), schedule.cores,
                               std::ref(turns), std::ref(mailbox),
                               std::exchange(spare_worker, nullptr));
    }
    const Progress progress = store_results(mailbox, experiment, recorder, listener);
    if (mailbox.error) std::rethrow_exception(mailbox.error);
    return progress;
  } catch (...) {
    request_stop();
    throw;
  }
}

}  // namespace ksweep
