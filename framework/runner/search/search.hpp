// Which of a set of rival trials to measure next.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "runner/search/searcher.hpp"

namespace ksweep {

class Search {
 public:
  // `quota` counts the trials that it is told of without having handed them out, too.
  Search(std::vector<const Trial*> candidates, Strategy strategy, std::size_t quota,
         std::uint64_t seed);

  // Empty when the quota or the candidates are used up. Tell of a whole batch before asking again.
  std::vector<const Trial*> ask();
  // `ms` is infinite for a trial that gave no verified time.
  void tell(const Trial* trial, double ms, double cost = 0);

  std::size_t trials_left() const { return trials_left_; }
  // Of the trials whose answers cost no more than this; infinite until one has a time.
  double best_ms(double cost = 0) const;

 private:
  std::vector<const Trial*> candidates_;
  std::unordered_map<const Trial*, std::size_t> index_of_;
  std::unique_ptr<Searcher> searcher_;
  Observations observed_;
  std::size_t trials_left_;
  std::map<double, double> best_ms_by_cost_;
};

}  // namespace ksweep
