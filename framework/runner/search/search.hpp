// Which of a set of rival trials to measure next.
#pragma once

#include <map>

#include "core/status.hpp"
#include "runner/search/searcher.hpp"

namespace ksweep {

class Search {
 public:
  // `quota` counts the trials that it is told of without having handed them out, too.
  Search(Rivals rivals, const Experiment& experiment, std::size_t quota, Experience& experience);

  // Puts a trial before all that the strategy would choose.
  void begin_with(const Trial& trial) { urgent_.push_back(&trial); }
  // Empty when the quota or the rivals are used up. Trials that it is not told of may come again.
  std::vector<const Trial*> ask();
  // Unverified times guide the search only while it has no verified one, and prune nothing.
  void tell(const Trial* trial, Status status, double ms, double cost = 0);

  std::size_t trials_left() const { return trials_left_; }
  // Of the trials whose answers cost no more than this; infinite until one has a time.
  double best_ms(double cost = 0) const;

 private:
  std::unique_ptr<Searcher> make_searcher() const;

  std::unique_ptr<Rivals> rivals_;
  const Experiment* experiment_;
  Experience* experience_;
  std::unique_ptr<Searcher> searcher_;  // from the first question to the last
  std::vector<const Trial*> urgent_;
  Observations observed_;
  std::size_t quota_;
  std::size_t trials_left_;
  std::map<double, double> best_ms_by_cost_;
};

}  // namespace ksweep
