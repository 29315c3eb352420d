// The same measurement over time, and the steps in it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/lookup.hpp"
#include "store/results.hpp"

namespace ksweep {

enum class Mark {
  none,
  step,         // the time moved here, and stayed
  unconfirmed,  // it moved, and no later run has told whether it stays
  outlier,      // it moved, and did not stay
  redefined,    // its total holds other things than those before it, so a new level starts
};

struct HistoryPoint {
  Result result;  // may have failed
  Mark mark = Mark::none;
  double ratio = 0;  // its total over the level before it; 0 if either is missing
};

// Trials that share a series_id.
struct Series {
  std::string title;                 // "pi tuned n=1000 on NVIDIA H200 (cupti, cold cache)"
  std::vector<HistoryPoint> points;  // oldest first, and never empty
  std::string earlier_timer;         // of another series that had this setting before
};

struct HistoryRequest {
  Condition trials;
  std::string kernel;           // empty: all
  std::size_t most_series = 0;  // 0, here and below: no limit
  std::size_t most_points = 0;  // the latest are kept
  bool only_with_steps = false;
  std::optional<double> threshold;  // as a fraction
  Condition settings;               // quicker than `trials` for what all of a series shares
};

struct History {
  std::vector<Series> series;  // by kernel, question, device and latest time
  bool has_more = false;       // most_series left some out
};

// Under a limit, series with several points are preferred, and then those measured last.
// Superseded trials are left out.
History read_history(const Connection& database, const HistoryRequest& request);

// The history of one trial's series.
Series series_of(const Connection& database, const Result& trial, std::size_t most_points = 0);

// "3fa85f64", or "3fa85f64-dirty" with uncommitted edits; empty outside a repository.
std::string short_commit(const Result& trial);

// What a trial measures, apart from its kernel, variant and device: "n=1000 block 256".
std::string describe_setting(const Result& trial);

}  // namespace ksweep
