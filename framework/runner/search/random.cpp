// One random order, so that a resumed campaign goes on as it would have.
#include <algorithm>
#include <numeric>

#include "runner/search/searcher.hpp"

namespace ksweep {
namespace {

// Unlisted rivals count as used up after so many draws with nothing new.
constexpr int most_repeats = 20'000;

class Random : public SequenceSearcher {
 public:
  Random(Rivals& rivals, std::uint64_t seed) : rivals_(rivals), random_(seed) {
    if (!rivals.is_listed()) return;
    order_.resize(static_cast<std::size_t>(rivals.size()));
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, random_);
  }

 private:
  std::vector<Point> next(std::size_t /*count*/) override {
    if (rivals_.is_listed())
      return passed_ < order_.size() ? rivals_.slice(order_[passed_++], 1) : std::vector<Point>();
    Effort left = 25 * effort_of_opening;
    for (int repeat = 0; repeat < most_repeats; ++repeat, left -= left / 8) {
      const std::optional<Point> point = rivals_.sample(random_, left);
      if (!point) break;
      if (!has_met(*point)) return {*point};
    }
    return {};
  }

  Rivals& rivals_;
  std::mt19937_64 random_;
  std::vector<std::size_t> order_;
  std::size_t passed_ = 0;
};

}  // namespace

std::unique_ptr<Searcher> random_searcher(Rivals& rivals, std::uint64_t seed) {
  return std::make_unique<Random>(rivals, seed);
}

}  // namespace ksweep
