// Every rival, in the experiment's order.
#include "runner/search/searcher.hpp"

namespace ksweep {
namespace {

class Exhaustive : public SequenceSearcher {
 public:
  explicit Exhaustive(Rivals& rivals) : rivals_(rivals) {}

 private:
  std::vector<Point> next(std::size_t count) override {
    // Unlisted rivals are walked from their start each time.
    std::vector<Point> points =
        rivals_.slice(passed_, rivals_.is_listed() ? count : count + passed_);
    passed_ += points.size();
    return points;
  }

  Rivals& rivals_;
  std::size_t passed_ = 0;
};

}  // namespace

std::unique_ptr<Searcher> exhaustive_searcher(Rivals& rivals) {
  return std::make_unique<Exhaustive>(rivals);
}

}  // namespace ksweep
