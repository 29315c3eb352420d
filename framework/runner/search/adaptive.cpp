// A tree-structured Parzen estimator (Bergstra et al., 2011): after a random start, it prefers the
// values that are common among the fastest trials and rare among the rest, axis by axis.
#include <algorithm>
#include <cmath>
#include <map>
#include "runner/search/searcher.hpp"

namespace ksweep {
namespace {

constexpr std::size_t random_start = 8;
constexpr double share_that_is_good = 0.2;

// The axes' values for one trial. Rivals may lack each other's parameters.
Values coordinates(const Trial& trial) {
  Values values = trial.configuration->trial_params;
  values[" variant"] = trial.configuration->variant_name;
  values[" block x"] = std::int64_t{trial.block.x};
  values[" block y"] = std::int64_t{trial.block.y};
  values[" block z"] = std::int64_t{trial.block.z};
  values[" block"] = trial.block.volume();
  values[" grid"] = trial.grid.volume();
  values[" threads"] = std::int64_t{trial.threads};
  return values;
}

// How often each level was seen, spread over its neighbours if the levels have an order.
std::vector<double> density(const std::vector<unsigned>& seen, unsigned levels, bool is_ordered) {
  const double width = std::max(0.7, levels / 16.0);
  const auto reach = is_ordered ? static_cast<unsigned>(3 * width) : 0U;
  const auto count = static_cast<double>(seen.size());
  std::vector<double> weights(levels, 1.0 / levels / (count + 1));
  for (const unsigned level : seen) {
    for (unsigned near = level - std::min(level, reach); near <= level + reach && near < levels;
         ++near) {
      const double distance = (static_cast<double>(near) - level) / width;
      weights[near] +=
          std::exp(-distance * distance / 2) / (is_ordered ? 2.5 * width : 1) / (count + 1);
    }
  }
  return weights;
}

class Adaptive : public Searcher {
 public:
  Adaptive(std::vector<const Trial*> candidates, std::uint64_t seed)
      : candidates_(std::move(candidates)), random_(random_searcher(candidates_.size(), seed)) {}

  std::vector<std::size_t> ask(const Observations& observed, std::size_t most) override {
    const std::size_t tried =
        std::ranges::count_if(observed, [](const auto& ms) { return ms.has_value(); });
    if (tried < random_start) return random_->ask(observed, std::min(most, random_start - tried));

    const std::size_t size = std::min(most, std::max<std::size_t>(3, tried / 8));
    if (features_.empty()) describe_candidates();
    const std::vector<double> promise = promise_of_candidates(observed);
    std::vector<std::size_t> batch = random_->ask(observed, observed.size() - tried);
    // One trial of each batch stays random, lest the search settle in the first valley.
    std::stable_sort(batch.begin() + (size > 1 ? 1 : 0), batch.end(),
                     [&](std::size_t a, std::size_t b) { return promise[a] > promise[b]; });
    batch.resize(size);
    return batch;
  }

 private:
  // A candidate's place on one axis.
  struct Feature {
    std::vector<unsigned> level_of_candidate;
    unsigned levels = 0;
    bool is_ordered = false;
  };

  void describe_candidates() {
    std::map<std::string, std::map<Value, unsigned>> levels;
    for (const Trial* trial : candidates_) {
      for (const auto& [name, value] : coordinates(*trial)) levels[name][value];
    }
    for (auto& [name, numbered] : levels) {
      for (unsigned level = 0; auto& entry : numbered) entry.second = level++;
      features_.push_back({{},
                           static_cast<unsigned>(numbered.size()),
                           as_number(numbered.begin()->first).has_value()});
    }
    for (const Trial* trial : candidates_) {
      const Values values = coordinates(*trial);
      for (auto feature = features_.begin(); const auto& [name, numbered] : levels) {
        const auto value = values.find(name);
        // A level past the last stands for "does not have it".
        feature->level_of_candidate.push_back(value != values.end() ? numbered.at(value->second)
                                                                    : feature->levels);
        ++feature;
      }
    }
  }

  std::vector<double> promise_of_candidates(const Observations& observed) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (const std::optional<double> ms = observed[i]) ranked.emplace_back(*ms, i);
    }
    std::ranges::sort(ranked);
    const double good_count = std::ceil(share_that_is_good * static_cast<double>(ranked.size()));

    std::vector<double> promise(candidates_.size());
    for (const Feature& feature : features_) {
      std::vector<unsigned> good;
      std::vector<unsigned> bad;
      for (double place = 0; const auto& [ms, candidate] : ranked) {
        const unsigned level = feature.level_of_candidate[candidate];
        const bool is_good = place++ < good_count && std::isfinite(ms);
        if (level < feature.levels) (is_good ? good : bad).push_back(level);
      }
      const std::vector<double> among_good = density(good, feature.levels, feature.is_ordered);
      const std::vector<double> among_bad = density(bad, feature.levels, feature.is_ordered);
      for (std::size_t i = 0; i < promise.size(); ++i) {
        const unsigned level = feature.level_of_candidate[i];
        if (level < feature.levels) promise[i] += std::log(among_good[level] / among_bad[level]);
      }
    }
    return promise;
  }

  std::vector<const Trial*> candidates_;
  std::unique_ptr<Searcher> random_;
  std::vector<Feature> features_;
};

}  // namespace

std::unique_ptr<Searcher> adaptive_searcher(std::vector<const Trial*> candidates,
                                            std::uint64_t seed) {
  return std::make_unique<Adaptive>(std::move(candidates), seed);
}

}  // namespace ksweep
