// Trials that answer the same question, the best first.
#pragma once

#include <string>
#include <vector>

#include "store/results.hpp"

namespace ksweep {

struct Ranked {
  Result result;
  std::size_t place = 0;              // from 1; 0 unless the trial is ok and undisturbed
  double speedup = 0;                 // over the slowest trial that has a place
  double speedup_with_transfers = 0;  // 0 unless both the CPU and a GPU have a place
  std::string params;                 // those that set it apart from others of its variant
};

struct Ranking {
  std::string title;  // "pi n=1000 rule=left"
  std::string apart;  // "timer wall", for trials measured otherwise than most of their question's
  std::vector<Ranked> rows;  // timed trials by their cost and total, then the rest
  std::size_t leaders = 0;   // how many of the first places are tied within noise
};

// Two trials of one cost are tied if their intervals overlap, or their totals are within
// `precision`.
std::vector<Ranking> rank(std::vector<Result> results, double precision);

}  // namespace ksweep
