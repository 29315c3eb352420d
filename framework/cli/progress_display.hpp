// Progress on standard error: a bar on a terminal, and a line a trial elsewhere.
#pragma once

#include "cli/terminal.hpp"
#include "core/stopwatch.hpp"
#include "runner/supervisor.hpp"

namespace ksweep {

class ProgressDisplay {
 public:
  // A quiet display shows only failures. `budget_seconds` is 0 if there is none.
  ProgressDisplay(Terminal& terminal, bool is_quiet, double budget_seconds);
  ~ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void show_stored(const Trial& trial, const TrialRecord& record, const Progress& progress);
  void show_progress(const Progress& progress);

 private:
  std::string time_left(const Progress& progress);

  Terminal& terminal_;
  bool is_quiet_;
  double budget_seconds_;
  Stopwatch since_start_;
  std::string last_failure_;
  std::string waiting_for_;
  Stopwatch since_line_;
  double advanced_ = 0;
  double expected_end_ = 0;
};

}  // namespace ksweep
