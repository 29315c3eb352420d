// Which of a set of rival trials to measure next.
#pragma once

#include <cstdint>
#include <random>
#include <unordered_map>
#include <vector>

#include "plan/plan.hpp"

namespace ksweep {

class Search {
 public:
  // `quota` counts the trials that are observed without having been handed out, too.
  Search(std::vector<const Trial*> candidates, Strategy strategy, std::size_t quota,
         std::uint64_t seed);

  // `ms` is infinite for a trial that gave no verified time.
  void observe(const Trial* trial, double ms);
  // Empty when the quota or the candidates are used up. Observe all of a batch before the next.
  std::vector<const Trial*> next_batch();

  std::size_t trials_left() const;
  // Infinite until a trial has a time.
  double best_ms() const { return best_ms_; }

 private:
  // A candidate's place on one axis.
  struct Feature {
    std::vector<unsigned> level_of_candidate;
    unsigned levels = 0;
    bool is_ordered = false;
  };

  void describe_candidates();
  std::vector<double> promise_of_candidates() const;

  std::vector<const Trial*> candidates_;
  Strategy strategy_;
  std::size_t quota_;
  std::unordered_map<const Trial*, double> observed_;
  double best_ms_;
  std::vector<Feature> features_;
};

}  // namespace ksweep
