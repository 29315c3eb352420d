// How far the medians of separate runs of the same code lie apart. Every spread is a standard
// deviation of logarithms, so 0.01 is about 1%. docs/development.md has the model.
#pragma once

#include <vector>

#include "store/results.hpp"

namespace ksweep {

struct NoiseModel {
  double floor;  // the spread that is assumed however steady the samples are
  // How much of the scatter among a run's samples, and among its rounds, recurs between runs.
  double sample_share;
  double round_share;
  double threshold;  // the smallest change that matters, unless the user names another
};

// For a timed trial's total, by its timer, its kind of device and its length.
NoiseModel noise_model(const Result& trial);

// The logarithm of a time. A program may report 0, which counts as a nanosecond.
double log_time(double ms);

// From the logarithms of runs in the order of time; 0 if they are too few. Real changes among
// them hardly raise it.
double spread_of_repeats(const std::vector<double>& logs);

}  // namespace ksweep
