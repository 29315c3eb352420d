#include "worker/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/stopwatch.hpp"
#include "worker/abi_reading.hpp"
#include "worker/expectation.hpp"
#include "worker/step_failed.hpp"

namespace ksweep {
namespace {

// Warm-up ends when this many runs in a row agree this well, or at one of the limits.
constexpr std::size_t steady_runs = 3;
constexpr double steady_spread = 1.05;
constexpr double longest_warmup_seconds = 0.5;
constexpr std::size_t most_warmup_runs = 100;

// One doubtful time may be the host's scheduler; this many in a row are the kernel's doing.
constexpr int doubts_before_fallback = 3;

// Checking may take as long as sampling does, and this much more in each round.
constexpr double free_checking_ms = 2;

double fastest(std::span<const Sample> runs) {
  return std::ranges::min_element(runs, {}, &Sample::ms)->ms;
}

}  // namespace

LiveTrial::LiveTrial(const OpenProblem& problem, const TrialSpec& spec, Device& device,
                     const ChargingListener& set_charging)
    : problem_(problem),
      spec_(spec),
      device_(device),
      original_(problem.variant(spec.variant)),
      variant_(widened(original_)),
      host_(set_charging),
      context_(host_.table(), problem.kernel(), problem.spec(), spec, device.stream()),
      findings_(problem.findings()) {
  findings_.timer = spec.timer;
  host_.work = findings_.work;
}

LiveTrial::~LiveTrial() {
  if (is_prepared_ && variant_.release != nullptr) variant_.release(original_, handle_);
}

std::vector<Sample> LiveTrial::start(double hopeless_ms) {
  prepare();
  if (spec_.warmup == 0) return {};
  // A first launch loads its module, which would wait for the gate to open.
  std::vector<Sample> runs(1);
  run(spec_.timer == Timer::gated ? Timer::events : spec_.timer, runs[0]);
  verify();
  const double first_seconds = runs[0].ms / 1000;
  const Stopwatch warming;
  checking_credit_ms_ = free_checking_ms;
  for (bool is_done = is_warm(runs, first_seconds); !is_done;) {
    runs.push_back(run_trustworthily());
    is_done = is_warm(runs, first_seconds + warming.seconds()) ||
              (hopeless_ms > 0 && fastest(runs) > hopeless_ms);
    verify_if_affordable(is_done);
  }
  return runs;
}

std::vector<Sample> LiveTrial::take_samples(std::size_t count) {
  device_.make_current();
  checking_credit_ms_ = free_checking_ms;
  // Other trials have used the cache since this one last ran.
  if (!spec_.cold_cache && spec_.warmup < 0 && run_cost_ms_ < 10) {
    run_trustworthily();
    verify_if_affordable(false);
  }
  std::vector<Sample> samples;
  while (samples.size() < count) {
    const Timer timer = findings_.timer;
    Sample sample = run_trustworthily();
    device_.annotate(sample);
    if (findings_.timer != timer) samples.clear();
    samples.push_back(std::move(sample));
    verify_if_affordable(samples.size() == count);
  }
  return samples;
}

void LiveTrial::prepare() {
  device_.make_current();
  host_.device_to_await = &device_;
  host_.begin_phase("prepare");
  const ksweep_status status =
      variant_.prepare != nullptr
          ? variant_.prepare(original_, problem_.handle(), context_.for_running(), &handle_)
          : KSWEEP_OK;
  is_prepared_ = status == KSWEEP_OK;
  keep_new_phases();
  findings_.work = host_.work;
  findings_.note = host_.warning;
  device_.synchronize();
  host_.require(status, "prepare");
}

bool LiveTrial::is_warm(const std::vector<Sample>& runs, double seconds) const {
  if (spec_.warmup > 0) return runs.size() >= static_cast<std::size_t>(spec_.warmup);
  if (seconds > longest_warmup_seconds || runs.size() >= most_warmup_runs) return true;
  if (runs.size() <= steady_runs) return false;
  const auto latest = std::span(runs).last(steady_runs);
  return std::ranges::max_element(latest, {}, &Sample::ms)->ms <= steady_spread * fastest(latest);
}

Sample LiveTrial::run_trustworthily() {
  for (int doubts = 1;; ++doubts) {
    Sample sample;
    const Timing::Doubt doubt = run(findings_.timer, sample).doubt;
    if (doubt == Timing::Doubt::none) return sample;
    if (doubts % doubts_before_fallback == 0) fall_back(doubt);
  }
}

Timing LiveTrial::run(Timer timer, Sample& sample) {
  const ksweep_kernel& kernel = problem_.kernel();
  const ksweep_context* context = context_.for_running(runs_++ == 0);
  const Stopwatch whole_run;
  if (kernel.reset != nullptr) {
    host_.require(kernel.reset(problem_.handle(), handle_, context), "reset");
    keep_new_phases();
  }
  if (spec_.cold_cache && timer != Timer::reported) device_.flush_cache(context->threads);

  host_.device_to_await = nullptr;
  host_.reported_ms.reset();
  ksweep_status status = KSWEEP_OK;
  Timing timing = device_.time(
      timer, [&] { status = variant_.run(original_, problem_.handle(), handle_, context); });
  sample.parts = host_.take_phases();
  host_.device_to_await = &device_;
  if (runs_ == 1) findings_.launches = host_.launches;
  host_.require(status, "run");

  run_cost_ms_ = whole_run.ms();
  if (timer == Timer::reported) {
    timing.ms = host_.reported_ms.value_or(-1);
    if (!std::isfinite(timing.ms) || timing.ms < 0) {
      throw StepFailed(Status::error, "the variant reported no valid time");
    }
  }
  sample.ms = timing.ms;
  return timing;
}

void LiveTrial::fall_back(Timing::Doubt doubt) {
  if (doubt == Timing::Doubt::gate_expired) {
    findings_.timer = Timer::events;
    findings_.note = "timed with events: the run cannot be gated, as when it waits for the GPU";
  } else {
    findings_.timer = Timer::wall;
    findings_.note = "timed by the wall clock: the run leaves work on a stream of its own";
  }
  if (!host_.warning.empty()) findings_.note = host_.warning + "; " + findings_.note;
}

void LiveTrial::verify_if_affordable(bool in_any_case) {
  checking_credit_ms_ += run_cost_ms_;
  if (!in_any_case && check_ms_ > checking_credit_ms_) return;
  verify();
  checking_credit_ms_ -= check_ms_;
}

double LiveTrial::sample_cost_seconds() const {
  return (run_cost_ms_ + std::min(check_ms_, run_cost_ms_)) / 1000;
}

void LiveTrial::verify() {
  const ksweep_kernel& kernel = problem_.kernel();
  host_.outputs.clear();
  host_.verified_by.clear();
  const Stopwatch checking;
  const ksweep_status status = kernel.verify != nullptr ? kernel.verify(problem_.handle(), handle_,
                                                                        context_.for_setting_up())
                                                        : KSWEEP_UNVERIFIED;
  check_ms_ = check_ms_ > 0 ? std::min(check_ms_, checking.ms()) : checking.ms();
  keep_new_phases();
  findings_.outputs = host_.outputs;
  bool as_expected = false;
  try {
    host_.require(status, "verify");
    as_expected = meets_expectations(spec_.expected, host_.outputs);
  } catch (const StepFailed& failure) {
    if (failure.status != Status::wrong || runs_ == 1) throw;
    throw StepFailed(Status::wrong, fmt::format("in run {}: {}", runs_, failure.what()));
  }

  const std::string own_method = host_.verified_by.empty() ? "check" : host_.verified_by;
  always_verified_ = always_verified_ && (status == KSWEEP_OK || as_expected);
  findings_.verified_by = status != KSWEEP_OK ? "expect"
                          : as_expected       ? own_method + ", expect"
                                              : own_method;
}

// A phase that recurs, as the download before each check does, is stored once.
void LiveTrial::keep_new_phases() {
  for (PhaseTime& phase : host_.take_phases()) {
    if (std::ranges::count(findings_.phases, phase.name, &PhaseTime::name) == 0) {
      findings_.phases.push_back(std::move(phase));
    }
  }
}

}  // namespace ksweep
