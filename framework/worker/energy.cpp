#include "worker/energy.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"

namespace ksweep {
namespace {

constexpr double settling_seconds = 0.2;  // the counter lags behind the load
constexpr double window_seconds = 1;
constexpr double reading_interval_ms = 5;
constexpr double longest_tick_seconds = 1;

struct Window {
  double joules = 0;
  double seconds = 0;
  double steps = 0;
  double timed_seconds = 0;
};

class Meter {
 public:
  Meter(Device& device, const std::function<double()>& step) : device_(device), step_(step) {}

  // From one tick of the counter to another.
  std::optional<Window> measure() {
    if (!device_.joules()) return std::nullopt;
    const std::optional<double> before = tick_after(settling_seconds);
    window_ = {};
    const Stopwatch stopwatch;
    const std::optional<double> after = before ? tick_after(window_seconds) : std::nullopt;
    if (!after) return std::nullopt;
    window_.joules = *after - *before;
    window_.seconds = stopwatch.seconds();
    return window_;
  }

 private:
  void repeat_for(double ms) {
    const Stopwatch stopwatch;
    do {
      window_.timed_seconds += step_() / 1000;
      ++window_.steps;
    } while (stopwatch.ms() < ms);
  }

  std::optional<double> tick_after(double seconds) {
    const Stopwatch stopwatch;
    repeat_for(seconds * 1000);
    const std::optional<double> old = device_.joules();
    // Beside a run this long, a part of a tick is nothing.
    if (stopwatch.seconds() > seconds + longest_tick_seconds) return old;
    for (const Stopwatch waiting; waiting.seconds() < longest_tick_seconds;) {
      repeat_for(reading_interval_ms);
      if (const std::optional<double> now = device_.joules(); now != old) return now;
    }
    return std::nullopt;
  }

  Device& device_;
  const std::function<double()>& step_;
  Window window_;
};

}  // namespace

std::optional<double> mean_watts(Device& device, const std::function<void()>& step) {
  const std::optional<Window> window = Meter(device, [&] { return step(), 0.0; }).measure();
  return window ? std::optional(window->joules / window->seconds) : std::nullopt;
}

std::optional<double> joules_of_run(Device& device, const std::function<double()>& run,
                                    double watts_between_runs) {
  const std::optional<Window> window = Meter(device, run).measure();
  if (!window) return std::nullopt;
  const double between = watts_between_runs * (window->seconds - window->timed_seconds);
  return std::max(window->joules - between, 0.0) / window->steps;
}

}  // namespace ksweep
