// Trials that answer the same question, fastest first.
#pragma once

#include <string>
#include <vector>

#include "store/results.hpp"

namespace ksweep {

struct Ranked {
  Result result;
  std::size_t place = 0;  // from 1; 0 unless the trial is ok
  double speedup = 0;     // over the slowest ok trial
  std::string params;     // those that set it apart from others of its variant
};

struct Ranking {
  std::string title;         // "pi n=1000 rule=left"
  std::vector<Ranked> rows;  // timed trials by their median, then the rest
  std::size_t leaders = 0;   // how many of the first places are tied within noise
};

// Two trials are tied if their intervals overlap, or their medians are within `precision`.
std::vector<Ranking> rank(std::vector<Result> results, double precision);

}  // namespace ksweep
