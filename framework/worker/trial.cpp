#include "worker/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/stopwatch.hpp"
#include "device/host.hpp"
#include "worker/abi_reading.hpp"
#include "worker/ceiling.hpp"
#include "worker/energy.hpp"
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
                     const ChargingListener& set_charging, RankGroup& ranks)
    : problem_(problem),
      spec_(spec),
      device_(device),
      original_(problem.variant(spec.variant)),
      variant_(widened(original_)),
      set_charging_(set_charging),
      ranks_(ranks),
      host_(set_charging, ranks),
      context_(host_, problem.kernel(), problem.spec(), spec, device.streams()),
      only_enqueues_((variant_.flags & KSWEEP_VARIANT_ASYNC) != 0),
      findings_(problem.findings()) {
  findings_.timer = spec.timer;
  host_.device = &device;
  host_.work = findings_.work;
  host_.demand = problem.demand();
  if (ranks.is_alone()) return;
  const std::vector<GpuStream> gpus = device.streams();
  findings_.places = {
      {host_name(), gpus.empty() ? "cpu" : fmt::format("cuda:{}", gpus[0].ordinal), device.uuid()}};
}

LiveTrial::~LiveTrial() {
  if (is_prepared_ && variant_.release != nullptr) variant_.release(original_, handle_);
}

std::vector<Sample> LiveTrial::start(double hopeless_ms) {
  prepare();
  std::vector<Sample> runs = spec_.warmup != 0 ? warm_up(hopeless_ms) : std::vector<Sample>();
  if (!runs.empty() && hopeless_ms > 0 && fastest(runs) > hopeless_ms) return runs;
  set_against_ceiling();
  if (spec_.measures_energy) measure_energy();
  return runs;
}

std::vector<Sample> LiveTrial::warm_up(double hopeless_ms) {
  // A first launch loads its module, which would wait for the gate to open.
  std::vector<Sample> runs(1);
  run(findings_.timer == Timer::gated ? Timer::events : findings_.timer, runs[0]);
  verify();
  const double first_seconds = runs[0].ms / 1000;
  const Stopwatch warming;
  checking_credit_ms_ = free_checking_ms;
  for (bool is_done = is_warm(runs, first_seconds); !is_done;) {
    runs.push_back(run_trustworthily());
    is_done = ranks_.any(is_warm(runs, first_seconds + warming.seconds()) ||
                         (hopeless_ms > 0 && fastest(runs) > hopeless_ms));
    verify_if_affordable(is_done);
  }
  return runs;
}

std::vector<Sample> LiveTrial::take_samples(std::size_t count) {
  device_.make_current();
  checking_credit_ms_ = free_checking_ms;
  // Other trials have used the cache since this one last ran.
  if (!spec_.cold_cache && spec_.warmup < 0 && ranks_.any(run_cost_ms_ < 10)) {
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
  if (findings_.timer != Timer::cupti) return;
  if (const std::string obstacle = device_.why_no_cupti(); !obstacle.empty()) {
    findings_.timer = only_enqueues_ && spec_.warmup != 0 ? Timer::gated : Timer::events;
    add_note("not timed by cupti: " + obstacle);
  }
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

void LiveTrial::reset(Timer timer) {
  const ksweep_kernel& kernel = problem_.kernel();
  const ksweep_context* context = context_.for_running();
  if (kernel.reset != nullptr) {
    host_.require(kernel.reset(problem_.handle(), handle_, context), "reset");
    keep_new_phases();
  }
  if (spec_.cold_cache && timer != Timer::reported) device_.flush_cache(context->threads);
}

Timing LiveTrial::run(Timer timer, Sample& sample) {
  const Stopwatch whole_run;
  const bool is_first = runs_++ == 0;
  reset(timer);
  const ksweep_context* context = context_.for_running(is_first);
  if (!ranks_.is_alone()) device_.synchronize();
  ranks_.start_together();

  host_.reported_ms.reset();
  host_.shares.assign(std::max(context->gpu_count, 1U), 0);
  host_.communication_ms = 0;
  ksweep_status status = KSWEEP_OK;
  Timing timing = device_.time(timer, only_enqueues_ && !is_first, [&] {
    host_.is_timing = true;
    status = variant_.run(original_, problem_.handle(), handle_, context);
  });
  for (const PhaseTime& phase : host_.take_phases()) sample.parts.push_back({phase.name, phase.ms});
  host_.is_timing = false;
  if (is_first) findings_.launches = host_.launches;
  host_.require(status, "run");

  run_cost_ms_ = whole_run.ms();
  if (timer == Timer::reported) {
    timing.ms = host_.reported_ms.value_or(-1);
    if (!std::isfinite(timing.ms) || timing.ms < 0) {
      throw StepFailed(Status::error, "the variant reported no valid time");
    }
  }
  for (std::size_t gpu = 0; Part & part : timing.parts) {
    if (part.kind == Part::Kind::gpu) part.share = host_.shares.at(gpu++);
  }
  ranks_.merge(timing, host_.communication_ms, host_.shares.front());
  sample.ms = timing.ms;
  sample.parts.insert(sample.parts.end(), timing.parts.begin(), timing.parts.end());
  return timing;
}

void LiveTrial::fall_back(Timing::Doubt doubt) {
  if (findings_.timer == Timer::cupti) {
    only_enqueues_ = false;
  } else if (doubt == Timing::Doubt::gate_expired) {
    findings_.timer = Timer::events;
    add_note("timed with events: the run cannot be gated, as when it waits for the GPU");
  } else {
    findings_.timer = Timer::wall;
    add_note("timed by the wall clock: the run leaves work on a stream of its own");
  }
}

void LiveTrial::set_against_ceiling() {
  // An external program's work is known only by name, and it may run anywhere.
  if (!ranks_.is_alone() || findings_.timer == Timer::reported) return;
  const Work& work = findings_.work;
  const Demand demand = host_.demand.value_or(Demand{work.unit == "bytes" ? work.amount : 0});
  if (!is_worth_a_ceiling(demand)) return;
  set_charging_(false);
  findings_.ceiling = nearest_ceiling(demand, device_);
  set_charging_(true);
}

void LiveTrial::measure_energy() {
  if (device_.streams().empty()) return;
  if (!ranks_.is_alone() || device_.streams().size() > 1) {
    return add_note("no energy: it is measured only on one GPU and one rank");
  }
  // The first run loads the module, so it cannot be gated.
  if (Sample first; runs_ == 0) run(Timer::events, first);
  const auto run_once = [this] { return run_trustworthily().ms; };
  const auto idle_once = [this] {
    reset(findings_.timer);
    device_.time(findings_.timer, only_enqueues_, [] {});
  };
  const std::optional<double> watts_between = mean_watts(device_, idle_once);
  const std::optional<double> joules =
      watts_between ? joules_of_run(device_, run_once, *watts_between) : std::nullopt;
  if (!joules) return add_note("no energy: the driver has no counter for this GPU");
  verify();
  findings_.joules = *joules;
}

void LiveTrial::add_note(const std::string& note) {
  findings_.note += (findings_.note.empty() ? "" : "; ") + note;
}

void LiveTrial::verify_if_affordable(bool in_any_case) {
  checking_credit_ms_ += run_cost_ms_;
  if (!in_any_case && ranks_.any(check_ms_ > checking_credit_ms_)) return;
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
