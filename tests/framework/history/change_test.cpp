// The statistics of `compare`, on simulated runs whose samples share an offset.
#include "report/change.hpp"

#include <cmath>
#include <random>

#include "support/catch.hpp"

namespace ksweep::test {
namespace {

// Standard deviations, as fractions.
struct Noise {
  double runs;
  double rounds;
  double samples;
};

class Simulation {
 public:
  explicit Simulation(Noise noise, const char* timer = "gated", double ms = 0.1)
      : noise_(noise), timer_(timer), ms_(ms) {}

  std::vector<Run> runs(std::size_t count, double ms) {
    std::vector<Run> made(count);
    for (Run& one : made) one = run(ms);
    return made;
  }

  // Of 2000 comparisons.
  double share_changed(double factor, std::size_t runs_a_side = 1, std::size_t comparisons = 1) {
    constexpr int tries = 2000;
    double changed = 0;
    for (int i = 0; i < tries; ++i) {
      const Evidence evidence{runs(runs_a_side, ms_), runs(runs_a_side, ms_ * factor)};
      const Verdict verdict = estimate_change(evidence, comparisons, std::nullopt).verdict;
      changed += verdict == Verdict::slower || (factor == 1 && verdict == Verdict::faster) ? 1 : 0;
    }
    return changed / tries;
  }

 private:
  double jitter(double spread) { return std::exp(spread * normal_(random_)); }

  Run run(double ms) {
    ms *= jitter(noise_.runs);
    std::vector<Sample> samples;
    std::vector<double> times;
    for (unsigned round = 0; round < 3; ++round) {
      const double level = ms * jitter(noise_.rounds);
      for (int i = 0; i < 5; ++i) {
        times.push_back(level * jitter(noise_.samples));
        samples.push_back({times.back(), round});
      }
    }
    const Summary time = summarize(times);
    return summarize_run(
        {.device = "cuda:0", .timer = timer_, .samples = 15, .run = time, .total = time}, samples);
  }

  Noise noise_;
  const char* timer_;
  double ms_;
  std::mt19937_64 random_{7};
  std::normal_distribution<double> normal_;
};

TEST_CASE("on a steady GPU false alarms are rare and 3% is caught, among many comparisons too") {
  Simulation steady({.runs = 0.003, .rounds = 0.001, .samples = 0.002});
  CHECK(steady.share_changed(1) <= 0.01);
  CHECK(steady.share_changed(1.03) >= 0.95);
  CHECK(steady.share_changed(1.03, 1, 20) >= 0.95);
}

TEST_CASE("under cupti 3% of 30 or 100 microseconds is caught through their jitter") {
  const double jitter_ms = GENERATE(0.0001, 0.0003);
  for (const auto& [ms, least_caught] : {std::pair(0.03, 0.9), {0.1, 0.95}}) {
    CAPTURE(ms, jitter_ms);
    Simulation card({.runs = 0.002, .rounds = 0.001, .samples = jitter_ms / ms}, "cupti", ms);
    CHECK(card.share_changed(1) <= 0.01);
    CHECK(card.share_changed(1.03) >= least_caught);
    CHECK(card.share_changed(1.03, 1, 15) >= least_caught);
  }
}

TEST_CASE("noise that shows inside a run raises few false alarms") {
  CHECK(Simulation({.runs = 0.01, .rounds = 0.005, .samples = 0.05}).share_changed(1) <= 0.01);
  CHECK(Simulation({.runs = 0.003, .rounds = 0.02, .samples = 0.02}).share_changed(1) <= 0.02);
}

TEST_CASE("noise that shows only between runs is measured once there are several") {
  Simulation drifting({.runs = 0.05, .rounds = 0.001, .samples = 0.001});
  CHECK(drifting.share_changed(1) > 0.3);
  CHECK(drifting.share_changed(1, 2) <= 0.03);
  CHECK(drifting.share_changed(1, 5) <= 0.02);
  CHECK(drifting.share_changed(1.25, 5) >= 0.95);
}

TEST_CASE("an interval widens with the comparisons, narrows with the runs, and is symmetric") {
  Simulation steady({.runs = 0.001, .rounds = 0.001, .samples = 0.001});
  const auto width = [](const Change& change) { return change.high / change.low; };
  const Evidence one{steady.runs(1, 1), steady.runs(1, 1.5)};
  const Change forth = estimate_change(one, 1, std::nullopt);
  CHECK(width(estimate_change(one, 100, std::nullopt)) > width(forth));
  CHECK(width(estimate_change({steady.runs(5, 1), steady.runs(5, 1.5)}, 1, std::nullopt)) <
        width(forth));
  const Change back = estimate_change({one.new_runs, one.old_runs}, 1, std::nullopt);
  CHECK(forth.verdict == Verdict::slower);
  CHECK(back.verdict == Verdict::faster);
  CHECK(std::abs(forth.low * back.high - 1) < 1e-12);
}

TEST_CASE("the spread of repeats is near the truth, steps or no steps") {
  std::mt19937_64 random(3);
  std::normal_distribution<double> noise(0, 0.01);
  const double step = GENERATE(0.0, 0.5);
  std::vector<double> logs(400);
  for (std::size_t i = 0; i < logs.size(); ++i)
    logs[i] = noise(random) + (i / 40 % 2 == 0 ? 0 : step);
  CHECK(std::abs(spread_of_repeats(logs) - 0.01) < 0.002);
  CHECK(spread_of_repeats({0, 1, 2}) == 0);
  // A few medians on the ticks of a clock, whose standard deviation is 0.0020.
  CHECK(spread_of_repeats({0.0024, 0, 0.0024, 0.0048}) < 0.003);
}

}  // namespace
}  // namespace ksweep::test
