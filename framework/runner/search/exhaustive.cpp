// Every candidate, in the plan's order.
#include "runner/search/searcher.hpp"

namespace ksweep {
namespace {

class Exhaustive : public Searcher {
 public:
  std::vector<std::size_t> ask(const Observations& observed, std::size_t most) override {
    std::vector<std::size_t> batch;
    for (std::size_t i = 0; i < observed.size() && batch.size() < most; ++i) {
      if (!observed[i]) batch.push_back(i);
    }
    return batch;
  }
};

}  // namespace

std::unique_ptr<Searcher> exhaustive_searcher() { return std::make_unique<Exhaustive>(); }

}  // namespace ksweep
