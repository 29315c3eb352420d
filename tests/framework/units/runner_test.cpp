#include <atomic>
#include <latch>
#include <thread>

#include "runner/sampling.hpp"
#include "runner/turns.hpp"
#include "support/catch.hpp"

namespace ksweep {
namespace {

// The size of each round for a kernel whose samples alternate between two times.
std::vector<std::size_t> rounds_for(double seconds, double spread,
                                    const MeasureSettings& measure = {}) {
  SamplingState state{.cost_seconds = seconds, .seconds_left = measure.timeout_seconds - seconds};
  std::vector<std::size_t> sizes;
  while (const std::size_t size = next_round_size(measure, state)) {
    sizes.push_back(size);
    ++state.rounds;
    for (std::size_t i = 0; i < size; ++i) {
      state.times_ms.push_back(1 + spread * static_cast<double>(state.times_ms.size() % 2));
      state.sampling_seconds += seconds;
      state.seconds_left -= seconds;
    }
  }
  return sizes;
}

TEST_CASE("slow kernels get few samples, and none that would pass the time-out") {
  using Sizes = std::vector<std::size_t>;
  CHECK(rounds_for(1e-4, 0) == Sizes{5, 5, 5});
  CHECK(rounds_for(0.5, 0) == Sizes{2, 2, 2});
  CHECK(rounds_for(60, 0.5) == Sizes{1, 1, 1});
  CHECK(rounds_for(200, 0) == Sizes{1});
  CHECK(rounds_for(1e-4, 0, {.samples = 2}) == Sizes{1, 1});
  // Three seconds' worth, since this one never settles.
  CHECK(rounds_for(0.046875, 0.5) == Sizes{5, 5, 5, 8, 12, 18, 11});
}

TEST_CASE("GPU steps run side by side, and a CPU step runs alone") {
  Turns turns;
  std::latch both_inside(2);
  std::atomic<int> inside = 0;
  std::atomic<int> disturbed = 0;
  const auto lane = [&] {
    turns.take(false, [&] { both_inside.arrive_and_wait(); });
    for (int step = 0; step < 300; ++step) {
      const bool alone = step % 3 == 0;
      turns.take(alone, [&] {
        ++inside;
        std::this_thread::sleep_for(std::chrono::microseconds(50));
        if (alone && inside != 1) ++disturbed;
        --inside;
      });
    }
  };
  std::thread other(lane);
  lane();
  other.join();
  CHECK(disturbed == 0);
}

}  // namespace
}  // namespace ksweep
