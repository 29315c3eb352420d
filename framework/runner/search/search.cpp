#include "runner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ksweep {
namespace {

std::unique_ptr<Searcher> searcher_for(Strategy strategy,
                                       const std::vector<const Trial*>& candidates,
                                       std::uint64_t seed) {
  if (strategy == Strategy::adaptive) return adaptive_searcher(candidates, seed);
  if (strategy == Strategy::random) return random_searcher(candidates.size(), seed);
  return exhaustive_searcher();
}

}  // namespace

Search::Search(std::vector<const Trial*> candidates, Strategy strategy, std::size_t quota,
               std::uint64_t seed)
    : candidates_(std::move(candidates)),
      searcher_(searcher_for(strategy, candidates_, seed)),
      observed_(candidates_.size()),
      trials_left_(std::min(quota, candidates_.size())) {
  for (std::size_t i = 0; i < candidates_.size(); ++i) index_of_[candidates_[i]] = i;
}

std::vector<const Trial*> Search::ask() {
  std::vector<const Trial*> batch;
  if (trials_left_ == 0) return batch;
  for (const std::size_t i : searcher_->ask(observed_, trials_left_))
    batch.push_back(candidates_[i]);
  return batch;
}

void Search::tell(const Trial* trial, double ms, double cost) {
  std::optional<double>& observed = observed_[index_of_.at(trial)];
  if (!observed && trials_left_ > 0) --trials_left_;
  observed = ms;
  if (!std::isfinite(ms)) return;
  double& best = best_ms_by_cost_.try_emplace(cost, ms).first->second;
  best = std::min(best, ms);
  // A searcher is not to be drawn to fast trials with worse answers.
  if (cost > best_ms_by_cost_.begin()->first) observed = INFINITY;
}

double Search::best_ms(double cost) const {
  double best = INFINITY;
  for (const auto& [own_cost, ms] : best_ms_by_cost_) {
    if (own_cost <= cost) best = std::min(best, ms);
  }
  return best;
}

}  // namespace ksweep
