// What a worker is doing for a trial, so that a crash or a hang is put down to the right party.
#pragma once

#include <string>

namespace ksweep {

// Those after `fresh_run` are experiments that may go wrong by nobody's fault. When one does, the
// trial starts again in a new worker, without it.
enum class Stage {
  trial,
  device,               // measuring its limits, or waiting for it to be free
  fresh_run,            // prepared anew on fresh input
  altered_run,          // the same, on input that the problem may not be defined for
  reusing_preparation,  // running on other input than it was prepared for
  timing_preparation,
  making_fresh_input,
  testing_check,  // showing wrong answers to the problem's check
  comparing_plugins,
};

constexpr bool is_experiment(Stage stage) { return stage > Stage::fresh_run; }

struct Activity {
  Stage stage = Stage::trial;
  std::string reference;     // the name of the one that is being computed, if any
  double limit_seconds = 0;  // 0: the trial's time-out in its own stage, and else the set-up's

  bool is_charged() const { return stage == Stage::trial && reference.empty(); }
};

}  // namespace ksweep
