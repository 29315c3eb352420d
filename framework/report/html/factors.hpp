// The settings that differ among one variant's trials, and how much each decides their time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/ranking.hpp"

namespace ksweep::html {

// A parameter, or the block, the grid or the threads.
struct Factor {
  std::string name;
  bool has_own_charts = false;      // as the block and the threads have
  TextList labels;                  // of its values, rising
  std::vector<double> numbers;      // the values, if all are numbers
  std::vector<std::size_t> levels;  // for each trial, the place of its value
  // The share of the variance of the logarithm of time that it explains after the more important
  // ones, less what as many random groups would. Unknown if there are too few trials to tell.
  std::optional<double> importance;
};

// Those with two values or more among the timed trials, the most important first.
std::vector<Factor> factors_of(const std::vector<const Ranked*>& trials);

}  // namespace ksweep::html
