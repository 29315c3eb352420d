// Order statistics of timings.
#pragma once

#include <vector>

#include "core/measurement.hpp"

namespace ksweep {

struct Summary {
  double median = 0;
  // The median's 95% interval, which assumes no distribution. Fewer than six samples cannot give
  // 95%; then it is their range.
  double ci_low = 0;
  double ci_high = 0;
  double min = 0;

  // The farther end of the interval, as a fraction of the median.
  double relative_error() const;
};

// `values` must not be empty.
Summary summarize(std::vector<double> values);
// Interpolates between neighbours; `fraction` is from 0 to 1.
double percentile(std::vector<double> values, double fraction);
double median(std::vector<double> values);

// Whether the samples' median is faster than any right run can be.
bool is_impossible(const Ceiling& ceiling, const std::vector<Sample>& samples);

}  // namespace ksweep
