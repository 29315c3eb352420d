#include "core/timer_choice.hpp"

#include <algorithm>

namespace ksweep {
namespace {

// One doubtful time may be the host's scheduler; this many in a row are the kernel's doing.
constexpr unsigned doubts_before_fallback = 3;

// Code that waits for the GPU waits this long behind a gate.
constexpr double longest_gate_ms = 100;
// A longer run that is not declared async gains too little from a gate to be tried behind one.
constexpr double longest_tried_run_ms = 5;

// Behind a gate, events cannot tell the host's work from its launching, so they go by its length.
bool is_more_than_launching(const Timing& timing, unsigned launches, const TimerChoice& choice) {
  const double free_ms = choice.is_interpreted    ? longest_interpreting_ms
                         : choice.only_dispatches ? longest_dispatch_ms
                                                  : 0.04;
  return timing.call_ms > std::max(free_ms + 0.015 * launches, 0.05 * timing.ms);
}

}  // namespace

// With no warm-up the timed run loads the module, and there may be no second run to learn from.
TimerChoice::TimerChoice(const VariantInfo& variant, std::optional<Timer> asked, bool is_split,
                         bool has_warmup)
    : is_async(variant.async),
      is_interpreted(variant.is_interpreted),
      may_gate(has_warmup && !variant.uses_host),
      awaits_all(!has_warmup) {
  if (variant.reports_time && asked != Timer::wall) {
    timer = Timer::reported;
  } else if (!variant.gpu || asked == Timer::wall) {
    timer = Timer::wall;
  } else if (is_split) {
    // The host takes part, and CUPTI's clocks on several GPUs cannot be compared.
    timer = Timer::events;
  } else {
    timer = asked.value_or(Timer::cupti);
  }
}

TimerSetup TimerChoice::setup(bool is_first_run) const {
  TimerSetup setup{.timer = is_first_run ? for_first_run() : timer,
                   .is_trials_own = true,
                   .only_dispatches = only_dispatches,
                   .is_interpreted = is_interpreted,
                   .awaits_all = awaits_all,
                   .traces_serially = tracing_ == Tracing::serial};
  if (setup.timer == Timer::gated) setup.gate_ms = longest_gate_ms;
  if (setup.timer != Timer::cupti || is_first_run || !may_gate) return setup;
  // Whether a run only enqueues work is tried, so that its time does not rest on what it declares.
  if (is_async) {
    setup.gate_ms = longest_gate_ms;
  } else if (is_interpreted) {
    // Its launching would show in any run's time, so only a call that takes long goes ungated.
    if (const double ms = 2 + 3 * last_call_ms_; ms < longest_gate_ms) setup.gate_ms = ms;
  } else if (last_ms_ < longest_tried_run_ms) {
    setup.gate_ms = 1 + 2 * last_ms_;
  }
  return setup;
}

// Events suit every variant, so that all can still be ranked together.
std::string TimerChoice::do_without_cupti(const std::string& obstacle) {
  timer = Timer::events;
  return "not timed by cupti: " + obstacle;
}

TimerChoice::Heeded TimerChoice::heed(const Timing& timing, unsigned launches) {
  Doubt doubt = timing.doubt;
  if (timer == Timer::gated && doubt == Doubt::none &&
      is_more_than_launching(timing, launches, *this)) {
    doubt = Doubt::host_worked;
  }
  if (doubt == Doubt::needs_concurrency) return tracing_ = Tracing::concurrent, Heeded{false};
  if (tracing_ == Tracing::undecided && timing.has_many_blocks) tracing_ = Tracing::serial;
  if (doubt != Doubt::gate_expired) last_ms_ = timing.ms;
  if (doubt != Doubt::gate_expired) last_call_ms_ = timing.call_ms;

  // CUPTI has counted the host's work in.
  Heeded heeded{doubt == Doubt::none || (doubt == Doubt::host_worked && timer == Timer::cupti)};
  doubts_ = doubt == Doubt::none ? 0 : doubts_ + 1;
  if (doubts_ == doubts_before_fallback) heeded.note = fall_back(doubt);
  return heeded;
}

std::string TimerChoice::fall_back(Doubt doubt) {
  doubts_ = 0;
  may_gate = false;
  if (doubt == Doubt::work_escaped) awaits_all = true;
  if (timer != Timer::gated) return "";
  timer = Timer::events;
  return doubt == Doubt::gate_expired
             ? "timed with events: the run cannot be gated, as when it waits for the GPU"
         : doubt == Doubt::host_worked
             ? "timed with events: the run keeps the host busy"
             : "timed with events: the run leaves work on a stream of its own";
}

}  // namespace ksweep
