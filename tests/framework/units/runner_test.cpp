#include <atomic>

#include <future>
#include "core/sampling.hpp"
#include "runner/turns.hpp"
#include "support/catch.hpp"

namespace ksweep {
namespace {

// The size of each round for a kernel whose samples alternate between two times.
std::vector<std::size_t> rounds_for(double seconds, double spread,
                                    const SamplingSettings& measure = {}, double ms = 1) {
  SamplingState state{.cost_seconds = seconds, .seconds_left = 600 - seconds};
  std::vector<std::size_t> sizes;
  while (const std::size_t size = next_round_size(measure, state)) {
    sizes.push_back(size);
    ++state.rounds;
    for (std::size_t i = 0; i < size; ++i) {
      state.times_ms.push_back(ms + spread * static_cast<double>(state.times_ms.size() % 2));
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

TEST_CASE("quick trials go on to half the precision, within their share of a short time") {
  const auto next_round = [](double spread, double seconds, std::size_t group_size) {
    SamplingState state{
        .rounds = 3, .cost_seconds = seconds, .seconds_left = 600, .group_size = group_size};
    for (int i = 0; i < 15; ++i) state.times_ms.push_back(1 + spread * (i % 3 - 1));
    return next_round_size({}, state);
  };
  CHECK(next_round(0.008, 1e-4, 3) == 8);
  CHECK(next_round(0.004, 1e-4, 3) == 0);
  CHECK(next_round(0.008, 1e-2, 3) == 0);
  CHECK(next_round(0.008, 1e-4, 100) == 0);
  CHECK(next_round(0.016, 1e-2, 100) == 8);
}

TEST_CASE("sampling does not pursue a median beyond one tick of a GPU's clock") {
  CHECK(rounds_for(1e-4, 32e-6, {}, 1e-3).size() == least_rounds);
  CHECK(rounds_for(1e-4, 128e-6, {}, 1e-3).size() > least_rounds);
  CHECK(rounds_for(1e-4, 2e-6, {}, 5e-6).size() > least_rounds);
}

TEST_CASE("GPU steps run side by side") {
  Turns turns;
  std::future<void> second;
  const bool second_ended_inside_first = turns.take(false, [&] {
    second = std::async(std::launch::async, [&] { turns.take(false, [] {}); });
    // The limit only turns a deadlock into a failure.
    return second.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
  });
  CHECK(second_ended_inside_first);
}

TEST_CASE("a CPU step runs alone") {
  const std::pair alone =
      GENERATE(std::pair(true, true), std::pair(true, false), std::pair(false, true));
  Turns turns;
  std::atomic<bool> first_is_running = true;
  std::future<bool> overlapped;
  turns.take(alone.first, [&] {
    overlapped = std::async(std::launch::async, [&] {
      return turns.take(alone.second, [&] { return first_is_running.load(); });
    });
    // Time for the second to get in if it can. A slow machine cannot make a right lock fail.
    overlapped.wait_for(std::chrono::milliseconds(100));
    first_is_running = false;
  });
  CHECK_FALSE(overlapped.get());
}

}  // namespace
}  // namespace ksweep
