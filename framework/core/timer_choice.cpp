#include "core/timer_choice.hpp"

namespace ksweep {
namespace {

// One doubtful time may be the host's scheduler; this many in a row are the kernel's doing.
constexpr unsigned doubts_before_fallback = 3;

// With no warm-up the timed run loads the module, which cannot be done behind a gate.
Timer event_timer(const TimerChoice& choice) {
  return choice.may_gate && choice.has_warmup ? Timer::gated : Timer::events;
}

}  // namespace

TimerChoice::TimerChoice(const VariantInfo& variant, std::optional<Timer> asked, bool is_split,
                         bool has_warmup)
    : may_gate(variant.async), has_warmup(has_warmup) {
  if (variant.reports_time && asked != Timer::wall) {
    timer = Timer::reported;
  } else if (!variant.gpu || asked == Timer::wall) {
    timer = Timer::wall;
  } else if (is_split || (asked == Timer::cupti && variant.uses_host)) {
    // Neither the gate nor CUPTI would see the host's work, such as adding up the parts of a trial.
    timer = Timer::events;
  } else {
    timer = asked && asked != Timer::reported ? *asked : event_timer(*this);
  }
}

std::string TimerChoice::do_without_cupti(const std::string& obstacle) {
  timer = event_timer(*this);
  return "not timed by cupti: " + obstacle;
}

std::string TimerChoice::heed(Doubt doubt) {
  doubts = doubt == Doubt::none ? 0 : doubts + 1;
  if (doubts < doubts_before_fallback) return "";
  doubts = 0;
  if (timer == Timer::cupti) {
    may_gate = false;
    return "";
  }
  if (doubt == Doubt::gate_expired) {
    timer = Timer::events;
    return "timed with events: the run cannot be gated, as when it waits for the GPU";
  }
  timer = Timer::wall;
  return "timed by the wall clock: the run leaves work on a stream of its own";
}

}  // namespace ksweep
