// Which timer a trial gets, and which one takes over when that cannot see the whole run.
#pragma once

#include <optional>
#include <string>

#include "core/catalog.hpp"
#include "core/measurement.hpp"

namespace ksweep {

// Why a time may not be the kernel's.
enum class Doubt { none, gate_expired, work_escaped };

class TimerChoice {
 public:
  TimerChoice() = default;
  // `asked` is empty for "auto". A split trial has several GPUs or ranks.
  TimerChoice(const VariantInfo& variant, std::optional<Timer> asked, bool is_split,
              bool has_warmup);

  // A first launch loads its module, which would wait for the gate to open.
  Timer for_first_run() const { return timer == Timer::gated ? Timer::events : timer; }

  // These change the timer, and return a note for the user; empty if there is none.
  std::string do_without_cupti(const std::string& obstacle);
  std::string heed(Doubt doubt);

  Timer timer = Timer::wall;
  bool may_gate = false;  // the run only enqueues work
  bool has_warmup = true;
  unsigned doubts = 0;  // in a row
};

}  // namespace ksweep
