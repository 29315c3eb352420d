// A strategy for choosing among rivals, which it knows by their indices.
#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "plan/rivals.hpp"

namespace ksweep {

class Experience;

struct Observation {
  Point point;
  double ms;  // infinite if it gave no time that counts
};

struct Observations {
  std::vector<Observation> all;
  std::unordered_set<Key> keys;

  bool has(const Point& point) const { return keys.contains(point.key); }
};

class Searcher {
 public:
  virtual ~Searcher() = default;

  // At most `most` untried points; none only if it finds no more. Those that are not observed
  // afterwards may come again.
  virtual std::vector<Point> ask(const Observations& observed, std::size_t most) = 0;
};

// Each is in the file of its name. The rivals are open, and outlive the searcher.
std::unique_ptr<Searcher> exhaustive_searcher(Rivals& rivals);
std::unique_ptr<Searcher> random_searcher(Rivals& rivals, std::uint64_t seed);
// `smallest_batch` is the number of trials that are best prepared together.
std::unique_ptr<Searcher> adaptive_searcher(Rivals& rivals, std::uint64_t seed,
                                            const Experience& experience,
                                            std::size_t smallest_batch);

// For a strategy that goes through one sequence, whatever it observes.
class SequenceSearcher : public Searcher {
 public:
  std::vector<Point> ask(const Observations& observed, std::size_t most) final {
    std::erase_if(coming_, [&](const Point& point) { return observed.has(point); });
    while (coming_.size() < most && !is_over_) {
      std::vector<Point> more = next(most - coming_.size());
      is_over_ = more.empty();
      for (Point& point : more) {
        if (met_.insert(point.key).second && !observed.has(point))
          coming_.push_back(std::move(point));
      }
    }
    return {coming_.begin(),
            coming_.begin() + std::min(std::ssize(coming_), static_cast<std::ptrdiff_t>(most))};
  }

 protected:
  // About this many more; none at the end.
  virtual std::vector<Point> next(std::size_t count) = 0;
  bool has_met(const Point& point) const { return met_.contains(point.key); }

 private:
  std::vector<Point> coming_;
  std::unordered_set<Key> met_;
  bool is_over_ = false;
};

}  // namespace ksweep
