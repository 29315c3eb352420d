// How many samples a trial takes, and when it has enough.
#pragma once

#include <vector>

#include "plan/settings.hpp"

namespace ksweep {

constexpr unsigned least_rounds = 3;

struct SamplingState {
  std::vector<double> times_ms;
  unsigned rounds = 0;
  double cost_seconds = 0;      // of one sample, with all that goes with it; 0 if unknown
  double sampling_seconds = 0;  // spent on samples so far
  double seconds_left = 0;      // before the time-out
};

// 0 when the trial is done.
std::size_t next_round_size(const MeasureSettings& measure, const SamplingState& state);

// A guess at the time that all of a trial's samples will take.
double expected_sampling_seconds(const MeasureSettings& measure, double cost_seconds);

}  // namespace ksweep
