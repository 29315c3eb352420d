// Axes, and numbers as charts show them.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "report/number_text.hpp"

namespace ksweep::html {

// "12.3×".
std::string ratio_text(double ratio);
// "12.80 µs".
std::string time_text(double ms);

enum class Unit { count, milliseconds, ratio, percent };

struct Range {
  double low = INFINITY;
  double high = -INFINITY;

  void include(double value) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  // A logarithmic axis has no place for the others.
  void include_if_positive(double value) {
    if (value > 0) include(value);
  }
  // Whether the low end would vanish on a linear axis.
  bool is_wide() const { return high > 25 * low; }
};

struct Tick {
  double value;
  std::string label;  // with its unit
};

struct Scale {
  double low = 0;
  double high = 1;
  bool is_log = false;
  std::vector<Tick> ticks;

  // From 0 at `low` to 1 at `high`, and never beyond them.
  double fraction(double value) const;
  std::string titled(const std::string& title) const {
    return is_log ? title + ", log scale" : title;
  }
};

// These widen the range to round numbers.
Scale linear_scale(Range range, Unit unit);
Scale log_scale(Range range, Unit unit);
// With a tick at each of `values`, which rise, unless they are too many.
Scale scale_through(const std::vector<double>& values);

}  // namespace ksweep::html
