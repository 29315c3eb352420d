#include "runner/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "runner/search/experience.hpp"

namespace ksweep {
namespace {

// Trials are made a batch at a time, and most of a large one may never start.
constexpr std::size_t largest_batch = 8 * largest_group;

}  // namespace

Search::Search(Rivals rivals, const Experiment& experiment, std::size_t quota,
               Experience& experience)
    : rivals_(std::make_unique<Rivals>(std::move(rivals))),
      experiment_(&experiment),
      experience_(&experience),
      quota_(quota),
      trials_left_(quota) {}

std::unique_ptr<Searcher> Search::make_searcher() const {
  const SearchSettings& settings = experiment_->search;
  rivals_->open(most_listed_for(settings), effort_of_opening);
  if (settings.chosen_strategy() == Strategy::all) return exhaustive_searcher(*rivals_);
  const Point& example = rivals_->example();
  const Key seed = mixed(question_key(*example.space, example.at), experiment_->measure.seed);
  if (settings.chosen_strategy() == Strategy::random) return random_searcher(*rivals_, seed);
  // A batch compiles on all cores, but a search learns only between batches.
  const std::size_t together = std::clamp<std::size_t>(quota_ / 6, 1, rivals_->plan().cores);
  return adaptive_searcher(*rivals_, seed, *experience_,
                           example.space->offer().kernel->foresees ? together : 1);
}

std::vector<const Trial*> Search::ask() {
  std::erase_if(urgent_, [this](const Trial* trial) { return observed_.has(trial->point); });
  urgent_.resize(std::min(urgent_.size(), trials_left_));
  std::vector<const Trial*> batch = urgent_;
  if (batch.empty() && trials_left_ > 0) {
    if (!searcher_) searcher_ = make_searcher();
    const std::size_t most = experiment_->search.seconds > 0 ? largest_group : largest_batch;
    for (const Point& point : searcher_->ask(observed_, std::min(trials_left_, most))) {
      batch.push_back(&rivals_->plan().trial(point));
    }
  }
  if (batch.empty()) {
    trials_left_ = 0;
    searcher_.reset();
  }
  return batch;
}

void Search::tell(const Trial* trial, Status status, double ms, double cost) {
  const bool is_verified = (status == Status::ok || status == Status::pruned) && std::isfinite(ms);
  const bool guides = status == Status::unverified && ms > 0 && best_ms_by_cost_.empty();
  if (!is_verified && !guides) ms = INFINITY;
  if (is_verified) {
    if (best_ms_by_cost_.empty()) {
      for (Observation& unverified : observed_.all) unverified.ms = INFINITY;
    }
    double& best = best_ms_by_cost_.try_emplace(cost, ms).first->second;
    best = std::min(best, ms);
    // A searcher is not to be drawn to fast trials with worse answers.
    if (cost > best_ms_by_cost_.begin()->first) ms = INFINITY;
  }
  if (!observed_.keys.insert(trial->point.key).second) return;
  if (trials_left_ > 0) --trials_left_;
  if (experiment_->search.chosen_strategy() != Strategy::adaptive) return;
  observed_.all.push_back({trial->point, ms});
  experience_->add(trial->point, ms);
}

double Search::best_ms(double cost) const {
  double best = INFINITY;
  for (const auto& [own_cost, ms] : best_ms_by_cost_) {
    if (own_cost <= cost) best = std::min(best, ms);
  }
  return best;
}

}  // namespace ksweep
