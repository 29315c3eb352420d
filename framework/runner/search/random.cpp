// One shuffled order, so that a resumed campaign goes on as it would have.
#include <algorithm>
#include <numeric>
#include <random>
#include "runner/search/searcher.hpp"

namespace ksweep {
namespace {

class Random : public Searcher {
 public:
  Random(std::size_t candidates, std::uint64_t seed) : order_(candidates) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, std::mt19937_64(seed));
  }

  std::vector<std::size_t> ask(const Observations& observed, std::size_t most) override {
    std::vector<std::size_t> batch = order_;
    std::erase_if(batch, [&](std::size_t i) { return observed[i].has_value(); });
    batch.resize(most);
    return batch;
  }

 private:
  std::vector<std::size_t> order_;
};

}  // namespace

std::unique_ptr<Searcher> random_searcher(std::size_t candidates, std::uint64_t seed) {
  return std::make_unique<Random>(candidates, seed);
}

}  // namespace ksweep
