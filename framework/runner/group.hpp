// Trials that are held in one worker together and sampled in shuffled rounds, so that a drifting
// clock or temperature touches them all alike.
#pragma once

#include <functional>
#include <list>
#include <random>

#include "runner/bench.hpp"
#include "runner/record.hpp"
#include "runner/sampling.hpp"
#include "runner/search/search.hpp"

namespace ksweep {

constexpr std::size_t most_entrants = 128;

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
  Group(Bench& bench, const Experiment& experiment, const GroupEvents& events);

  void admit(Candidate candidate);
  bool is_full() const;
  // Takes every trial to its end, but for those that it returns: they lacked memory that
  // others may hold, and have no result yet.
  std::vector<Candidate> sample(std::mt19937_64& random);

 private:
  struct Entrant {
    Search* search;
    TrialResult result;
    Allowance allowance;
    SamplingState sampling;
    std::vector<Sample> warmup;
    double progress = 0;
    bool is_finished = false;

    void forget_samples();
    double typical_ms() const;
  };

  void take_round(Entrant& entrant);
  bool restart(Entrant& entrant);
  bool absorb(Entrant& entrant, reply::Measured& measured);
  double hopeless_ms(const Search* search) const;
  bool prune(Entrant& entrant);
  void advance(Entrant& entrant, double progress);
  void set_aside(Entrant& entrant);
  void finish(Entrant& entrant);

  Bench& bench_;
  const Experiment& experiment_;
  const GroupEvents& events_;
  std::list<Entrant> entrants_;
  std::vector<Candidate> set_aside_;
  double starting_seconds_ = 0;
  double sampling_seconds_ = 0;  // expected
  double memory_left_ = 1;
};

// The timer that a trial starts with.
Timer choose_timer(const Trial& trial, const MeasureSettings& measure);

}  // namespace ksweep
