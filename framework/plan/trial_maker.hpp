// Makes trials of points when they are about to run, and keeps them.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "plan/trial.hpp"

namespace ksweep {

class TrialMaker {
 public:
  explicit TrialMaker(std::uint64_t seed) : seed_(seed) {}

  // While planning. Returns whether the problem is new.
  bool add_problem(const Point& point);
  // Those so far; not while trials are being made.
  std::deque<Problem>& problems() { return problems_; }
  // Is given each problem that planning has not met.
  void check_later_problems_with(std::function<void(Problem&)> check) { check_ = std::move(check); }

  // From any thread. `twins` are the points of its slot: the first gives the configuration, and the
  // first that has any, the expected outputs.
  const Trial& trial(Key key, const std::function<std::vector<Point>()>& twins);

 private:
  const Problem& problem_at(const Point& point);
  const Configuration& configuration_at(const Point& point);
  std::string problem_id_at(const Point& point) const;

  std::uint64_t seed_;
  std::function<void(Problem&)> check_;
  std::mutex mutex_;
  std::deque<Problem> problems_;
  std::unordered_map<Key, const Problem*> problem_of_build_;
  std::unordered_map<std::string, const Problem*> first_of_id_;
  std::unordered_set<Key> added_;
  std::unordered_map<Key, Configuration> configurations_;
  std::unordered_map<Key, Trial> trials_;
};

}  // namespace ksweep
