// Fits trees to the times so far, and picks by expected improvement: in turn from anywhere, and
// from beside the best. What other searches of the kernel found gives the first picks, and then
// stays as columns that the trees use only as far as they fit. Once that lead stalls, the search
// starts afresh for a while, since history may point to the wrong valley.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "runner/search/experience.hpp"
#include "runner/search/features.hpp"
#include "runner/search/forest.hpp"
#include "runner/search/searcher.hpp"

namespace ksweep {
namespace {

using Row = Features::Row;

constexpr std::size_t first_picks = 7;
constexpr std::size_t most_fitted = 400;
constexpr std::size_t most_studies = 3;
constexpr std::size_t most_favourites = 100;
constexpr std::size_t smallest_study = 8;
constexpr std::size_t drawn_anywhere = 300;
constexpr std::size_t drawn_nearby = 200;
constexpr std::size_t leaders = 5;
constexpr std::size_t percent_kept = 80;
constexpr std::size_t patience = 15;  // trials with no new best, before it looks elsewhere
constexpr std::size_t trials_with_history = 25;  // at least
constexpr std::size_t patience_with_history = 10;
constexpr std::size_t trials_afresh = 75;
constexpr std::size_t batch_divisor = 20;
constexpr Effort effort_of_draw = 10'000;

// Of the fastest and of a random few others, fastest first.
std::vector<std::size_t> fitted_places(const std::vector<double>& times, std::mt19937_64& random) {
  std::vector<std::size_t> places(times.size());
  std::iota(places.begin(), places.end(), 0);
  const auto time_at = [&](std::size_t place) { return times[place]; };
  std::ranges::stable_sort(places, {}, time_at);
  if (places.size() <= most_fitted) return places;
  std::shuffle(places.begin() + most_fitted / 2, places.end(), random);
  places.resize(most_fitted);
  std::ranges::stable_sort(places, {}, time_at);
  return places;
}

// From 0 for the fastest to 1 for the slowest fifth, among which differences do not matter.
std::vector<float> targets_of(const std::vector<double>& times,
                              const std::vector<std::size_t>& places) {
  const auto timed = static_cast<std::size_t>(
      std::ranges::count_if(places, [&](std::size_t i) { return std::isfinite(times[i]); }));
  const double best = std::max(times[places[0]], 1e-12);
  const double range = timed > 0 ? std::log(times[places[timed * percent_kept / 100]] / best) : 0;
  std::vector<float> targets;
  targets.reserve(places.size());
  for (const std::size_t place : places) {
    const double excess =
        std::isfinite(times[place]) ? std::max(std::log(times[place] / best), 0.0) : INFINITY;
    targets.push_back(static_cast<float>(std::min(excess / std::max(range, 1e-3), 1.0)));
  }
  return targets;
}

// The number of dimensions along which they differ.
std::size_t differences(const Point& one, const Point& other) {
  if (one.space != other.space) return one.at.size();
  return std::inner_product(one.at.begin(), one.at.end(), other.at.begin(), std::size_t{0},
                            std::plus(), std::not_equal_to());
}

bool are_near(const Point& one, const Point& other) {
  return 2 * differences(one, other) < one.at.size();
}

// Makes the valley of the best look ordinary, so that the next deepest is searched.
void fill_valley(std::vector<double>& times, const Observations& observed, const Point& best) {
  std::vector<double> elsewhere;
  for (const Observation& observation : observed.all) {
    if (!are_near(observation.point, best)) elsewhere.push_back(observation.ms);
  }
  std::ranges::sort(elsewhere);
  if (elsewhere.size() < leaders || !std::isfinite(elsewhere[0])) return;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (are_near(observed.all[i].point, best)) times[i] = elsewhere[elsewhere.size() / 2];
  }
}

// The trial with which a search that history has led starts afresh. It is 0 before that, and again
// once the fresh start has found a new best or used up its trials.
std::size_t fresh_start(const std::vector<double>& times) {
  std::size_t best = 0;
  std::size_t start = 0;
  for (std::size_t tried = 1; tried <= times.size(); ++tried) {
    if (times[tried - 1] < times[best]) best = tried - 1;
    if (start == 0 && tried >= trials_with_history && tried - best > patience_with_history)
      start = tried;
  }
  return best < start && times.size() < start + trials_afresh ? start : 0;
}

float expected_improvement(Forest::Estimate estimate) {
  const float deviation = estimate.deviation + 1e-3F;
  const float z = -estimate.mean / deviation;
  const float density =
      std::exp(-z * z / 2) * std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  return deviation * (z * std::erfc(-z / std::numbers::sqrt2_v<float>) / 2 + density) -
         1e-9F * estimate.mean;
}

class Adaptive : public Searcher {
 public:
  Adaptive(Rivals& rivals, std::uint64_t seed, const Experience& experience,
           std::size_t smallest_batch)
      : rivals_(rivals),
        features_(rivals),
        random_(seed),
        fallback_(random_searcher(rivals, seed)),
        smallest_batch_(smallest_batch) {
    experience.offer(rivals.example(), [this](const Experience::Study& study) {
      learn_from(study);
      return earlier_.size() < most_studies;
    });
  }

  std::vector<Point> ask(const Observations& observed, std::size_t most) override {
    for (std::size_t i = rows_.size(); i < observed.all.size(); ++i)
      rows_.push_back(row_of(observed.all[i].point));
    const std::size_t tried = rows_.size();
    const std::size_t size = std::min(most, std::max({smallest_batch_, tried / batch_divisor,
                                                      first_picks - std::min(tried, first_picks)}));
    picked_.clear();
    std::vector<Point> batch = tried < first_picks ? begin(observed, size) : go_on(observed, size);
    for (Point& point :
         batch.size() < size ? fallback_->ask(observed, size) : std::vector<Point>()) {
      if (batch.size() < size && picked_.insert(point.key).second)
        batch.push_back(std::move(point));
    }
    return batch;
  }

 private:
  // The most promising last.
  using Pool = std::vector<std::pair<float, Point>>;

  void learn_from(const Experience::Study& study) {
    std::vector<Row> all;
    std::vector<double> times;
    std::vector<const Address*> addresses;
    for (const Experience::Example& example : study) {
      std::optional<Row> row = features_.of(example.address);
      if (!row) continue;
      all.push_back(std::move(*row));
      times.push_back(example.ms);
      addresses.push_back(&example.address);
    }
    if (all.size() < smallest_study) return;
    const std::vector<std::size_t> places = fitted_places(times, random_);
    if (!std::isfinite(times[places[0]])) return;
    std::vector<Row> rows;
    rows.reserve(places.size());
    for (const std::size_t place : places) rows.push_back(all[place]);
    earlier_.emplace_back(rows, targets_of(times, places), random_);
    std::vector<Point>& favourites = favourites_.emplace_back();
    for (const std::size_t place : places) {
      if (!std::isfinite(times[place]) || favourites.size() == most_favourites) break;
      if (const auto point = rivals_.like(*addresses[place])) favourites.push_back(*point);
    }
  }

  Row row_of(const Point& point) const {
    Row row = features_.of(point);
    for (const Forest& forest : earlier_) row.push_back(forest.estimate(row).mean);
    return row;
  }

  // The earlier searches' winners, and then fast ones unlike those: on this device, another valley
  // may be the deepest. Being four times as far down a ranking weighs as much as one difference.
  std::vector<Point> begin(const Observations& observed, std::size_t size) {
    std::vector<const Point*> taken;
    taken.reserve(observed.all.size() + size);
    for (const Observation& observation : observed.all) taken.push_back(&observation.point);
    std::vector<Point> batch;
    while (batch.size() < size) {
      const Point* best = nullptr;
      double best_worth = -INFINITY;
      for (const std::vector<Point>& favourites : favourites_) {
        for (std::size_t rank = 0; rank < favourites.size(); ++rank) {
          const Point& point = favourites[rank];
          if (observed.has(point) || picked_.contains(point.key)) continue;
          std::size_t nearest = point.at.size();
          for (const Point* other : taken) nearest = std::min(nearest, differences(point, *other));
          const double worth = static_cast<double>(nearest) - std::log2(rank + 1) / 2;
          if (worth > best_worth) std::tie(best, best_worth) = std::pair(&point, worth);
        }
      }
      if (best == nullptr) break;
      picked_.insert(best->key);
      taken.push_back(best);
      batch.push_back(*best);
    }
    return batch;
  }

  std::vector<Point> go_on(const Observations& observed, std::size_t size) {
    std::vector<double> times;
    times.reserve(observed.all.size());
    for (const Observation& observation : observed.all) times.push_back(observation.ms);
    const auto fastest = std::ranges::min_element(times);
    if (!std::isfinite(*fastest)) return {};
    const std::size_t first = earlier_.empty() ? 0 : fresh_start(times);
    const bool is_afresh = first > 0;
    if (is_afresh || (std::cmp_greater(times.end() - fastest, patience) && random_() % 3 != 0))
      fill_valley(times, observed, observed.all[fastest - times.begin()].point);
    std::vector<std::size_t> places = fitted_places(times, random_);
    std::erase_if(places, [&](std::size_t place) { return place < first; });
    if (places.size() < first_picks || !std::isfinite(times[places[0]])) return {};
    std::vector<Row> rows;
    rows.reserve(places.size());
    for (const std::size_t place : places) {
      const Row& row = rows_[place];
      rows.emplace_back(row.begin(), row.end() - (is_afresh ? std::ssize(earlier_) : 0));
    }
    const Forest forest(rows, targets_of(times, places), random_);
    std::vector<Point> best;
    for (std::size_t i = 0; i < std::min(places.size(), leaders); ++i)
      best.push_back(observed.all[places[i]].point);

    std::array<std::optional<Pool>, 2> pools;
    std::vector<Point> batch;
    for (std::size_t turn = rows_.size(); batch.size() < size && turn < rows_.size() + 2 * size;
         ++turn) {
      std::optional<Pool>& pool = pools.at(turn % 2);
      if (!pool)
        pool = ranked(turn % 2 == 0 ? beside(best, observed) : anywhere(best), forest, observed);
      while (!pool->empty() && !picked_.insert(pool->back().second.key).second) pool->pop_back();
      if (!pool->empty()) batch.push_back(pool->back().second);
    }
    return batch;
  }

  // The neighbours of the fastest that has any untried.
  std::vector<Point> beside(const std::vector<Point>& best, const Observations& observed) {
    for (const Point& point : best) {
      std::vector<Point> points = rivals_.neighbours(point, random_);
      std::erase_if(points, [&](const Point& other) { return observed.has(other); });
      if (!points.empty()) return points;
    }
    return {};
  }

  std::vector<Point> anywhere(const std::vector<Point>& best) {
    std::vector<Point> points;
    while (points.size() < drawn_anywhere) {
      std::optional<Point> point = rivals_.sample(random_, effort_of_draw);
      if (!point) break;
      points.push_back(std::move(*point));
    }
    for (std::size_t i = 0; i < drawn_nearby; ++i) {
      std::optional<Point> point = rivals_.mutate(best[i % best.size()], 2 + i % 2, random_);
      if (point) points.push_back(std::move(*point));
    }
    return points;
  }

  Pool ranked(std::vector<Point> points, const Forest& forest, const Observations& observed) const {
    Pool pool;
    for (Point& point : points) {
      if (observed.has(point)) continue;
      const float promise = expected_improvement(forest.estimate(row_of(point)));
      pool.emplace_back(promise, std::move(point));
    }
    std::ranges::stable_sort(pool, {}, &Pool::value_type::first);
    return pool;
  }

  Rivals& rivals_;
  Features features_;
  std::mt19937_64 random_;
  std::unique_ptr<Searcher> fallback_;
  std::size_t smallest_batch_;
  std::vector<Forest> earlier_;                 // of each study
  std::vector<std::vector<Point>> favourites_;  // of each study
  std::vector<Row> rows_;                       // of each observation
  std::unordered_set<Key> picked_;              // for this batch
};

}  // namespace

std::unique_ptr<Searcher> adaptive_searcher(Rivals& rivals, std::uint64_t seed,
                                            const Experience& experience,
                                            std::size_t smallest_batch) {
  return std::make_unique<Adaptive>(rivals, seed, experience, smallest_batch);
}

}  // namespace ksweep
