// Trials that are held in one worker together and sampled in shuffled rounds, so that a drifting
// clock or temperature touches them all alike.
#pragma once

#include <functional>
#include <list>
#include <random>

#include "core/sampling.hpp"
#include "runner/record.hpp"
#include "runner/search/search.hpp"
#include "runner/worker_client.hpp"

namespace ksweep {

struct Candidate {
  const Trial* trial;
  Search* search;  // which hears of its time
};

struct GroupEvents {
  std::function<void(const Trial&)> working_on;
  std::function<void(double trials)> advanced;  // adds up to 1 for each trial
  std::function<void(TrialResult)> finished;
  std::function<double()> seconds_left;  // of the time budget
};

class Group {
 public:
  Group(WorkerClient& client, const Experiment& experiment, const GroupEvents& events);

  void admit(Candidate candidate);
  bool is_full() const;
  // Takes every trial to its end, but for those that it returns: they lacked memory that
  // others may hold, and have no result yet.
  std::vector<Candidate> sample(std::mt19937_64& random);
  // After an interrupt: ends those that lead their searches with the samples that they have.
  void keep_leaders();

 private:
  struct Member {
    Search* search;
    TrialResult result;
    Allowance allowance;
    TimerChoice timer;
    SamplingState sampling;
    std::vector<Sample> warmup;
    double progress = 0;
    bool is_finished = false;

    void forget_samples();
    double typical_ms() const;
    // Whether its time can be set against its rivals'.
    bool competes() const {
      return result.findings.agreement < Agreement::other_answer && !result.findings.is_disturbed;
    }
  };

  void take_round(Member& member);
  bool restart(Member& member);
  bool absorb(Member& member, reply::Measured& measured);
  double charged_ms(const Member& member) const;
  double prune_limit_ms(const Search* search, double cost) const;
  bool prune(Member& member);
  void advance(Member& member, double progress);
  void set_aside(Member& member);
  void finish(Member& member);
  void conclude(Member& member);

  WorkerClient& client_;
  const Experiment& experiment_;
  const GroupEvents& events_;
  std::list<Member> members_;
  std::vector<Candidate> set_aside_;
  double starting_seconds_ = 0;
  double sampling_seconds_ = 0;  // expected
  double memory_left_ = 1;
};

}  // namespace ksweep
