#include "worker/trial.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "device/host.hpp"
#include "worker/ceiling.hpp"
#include "worker/energy.hpp"

namespace ksweep {

LiveTrial::LiveTrial(OpenProblem& problem, OpenProblem& first, TrialSite site)
    : problem_(problem),
      site_(std::move(site)),
      timer_(site_.spec.timer),
      verdict_(problem, first, site_),
      variant_(std::make_unique<PreparedVariant>(problem, site_)),
      findings_(problem.findings()) {
  if (site_.ranks.is_alone()) return;
  const std::vector<GpuStream> gpus = site_.device.streams();
  findings_.places = {{host_name(), gpus.empty() ? "cpu" : fmt::format("cuda:{}", gpus[0].ordinal),
                       site_.device.uuid()}};
}

std::vector<Sample> LiveTrial::start(double prune_limit_ms) {
  prepare();
  std::vector<Sample> runs;
  if (site_.spec.sampling.warmup != 0) {
    runs = warm_up(prune_limit_ms);
    std::vector<double> times(runs.size());
    std::ranges::transform(runs, times.begin(), &Sample::ms);
    if (is_pruned(times, prune_limit_ms)) return runs;
    check_fresh_input();
  }
  set_against_ceiling();
  if (site_.spec.measures_energy) measure_energy();
  return runs;
}

void LiveTrial::prepare() {
  site_.device.make_current();
  verdict_.checker().place_arrays();
  are_arrays_placed_ = true;
  keep_new_phases(verdict_.checker().host());
  variant_->prepare();
  keep_new_phases(variant_->host());
  findings_.work = variant_->host().work;
  add_note(variant_->host().warning);
  verdict_.begin(*variant_);
  if (timer_.timer != Timer::cupti) return;
  if (const std::string obstacle = site_.device.why_no_cupti(); !obstacle.empty()) {
    add_note(timer_.do_without_cupti(obstacle));
  }
}

std::vector<Sample> LiveTrial::warm_up(double prune_limit_ms) {
  const SamplingSettings& sampling = site_.spec.sampling;
  Timing first = run(timer_.for_first_run());
  check_run(true);
  std::vector<Sample> runs{{.ms = first.ms, .parts = std::move(first.parts)}};
  std::vector<double> times{first.ms};
  const Stopwatch warming;
  verdict_.begin_round();
  for (bool is_done = is_warm(sampling, times, first.ms / 1000); !is_done;) {
    times.push_back(runs.emplace_back(take_sample()).ms);
    is_done = site_.ranks.any(is_warm(sampling, times, first.ms / 1000 + warming.seconds()) ||
                              is_pruned(times, prune_limit_ms));
    check_run(is_done);
  }
  return runs;
}

std::vector<Sample> LiveTrial::take_samples(std::size_t count, double extra_checking_seconds) {
  site_.device.make_current();
  verdict_.begin_round();
  if (variant_->has_run()) make_extra_checked_runs(extra_checking_seconds);
  if (!site_.spec.cold_cache && site_.ranks.any(rewarms(site_.spec.sampling, run_cost_ms_))) {
    take_sample();
    check_run(false);
  }
  std::vector<Sample> samples;
  while (samples.size() < count) {
    const Timer timer = timer_.timer;
    Sample sample = take_sample();
    site_.device.annotate(sample);
    if (timer_.timer != timer) samples.clear();
    samples.push_back(std::move(sample));
    check_run(samples.size() == count);
  }
  check_fresh_input();
  return samples;
}

void LiveTrial::make_extra_checked_runs(double seconds) {
  if (seconds == 0) return;
  const double kept_cost_ms = run_cost_ms_;
  const Stopwatch spent;
  while (!site_.ranks.any(verdict_.checked_runs() >= wanted_checked_runs ||
                          spent.seconds() + run_cost_ms_ / 1000 > seconds)) {
    run(Timer::wall, false);
    check_run(false);
  }
  run_cost_ms_ = kept_cost_ms;
}

void LiveTrial::check_fresh_input() {
  if (!verdict_.check_fresh_input(*variant_, run_cost_ms_).is_unsettled) return;
  variant_.reset();
  variant_ = std::make_unique<PreparedVariant>(problem_, site_);
  variant_->prepare();
  run(timer_.for_first_run(), false);
  check_run(true);
}

Sample LiveTrial::take_sample() {
  while (true) {
    Timing timing = run(timer_.timer);
    add_note(timer_.heed(timing.doubt));
    if (timing.doubt == Doubt::none) return {.ms = timing.ms, .parts = std::move(timing.parts)};
  }
}

void LiveTrial::reset(Timer timer, bool is_kept) {
  verdict_.checker().reset(variant_->handle());
  // It could cost a timed run a change in how the GPU divides its cache.
  if (!is_kept || (!variant_->has_run() && site_.spec.sampling.warmup != 0)) {
    site_.memories.front()->poison_shared_memory();
  }
  if (is_kept && site_.spec.cold_cache && timer != Timer::reported) {
    site_.device.flush_cache(site_.spec.threads != 0 ? site_.spec.threads : usable_cores());
  }
}

Timing LiveTrial::run(Timer timer, bool is_kept) {
  const Stopwatch whole_run;
  reset(timer, is_kept);
  Timing timing = variant_->run(timer, timer_.may_gate);
  run_cost_ms_ = whole_run.ms();
  return timing;
}

void LiveTrial::set_against_ceiling() {
  // An external program's work is known only by name, and it may run anywhere.
  if (!site_.ranks.is_alone() || timer_.timer == Timer::reported) return;
  const Work& work = findings_.work;
  const Demand demand = variant_->host().demand.value_or(
      Demand{work.unit == "bytes" ? work.amount : problem_.bytes()});
  if (!is_worth_a_ceiling(demand)) return;
  site_.activity.enter(Stage::measuring_device);
  findings_.ceiling = nearest_ceiling(demand, site_.device);
  site_.activity.enter(Stage::trial);
}

void LiveTrial::measure_energy() {
  Device& device = site_.device;
  if (!site_.is_on_gpu()) return;
  if (!site_.ranks.is_alone() || device.streams().size() > 1) {
    return add_note("no energy: it is measured only on one GPU and one rank");
  }
  if (!variant_->has_run()) run(timer_.for_first_run());
  const auto run_once = [this] { return take_sample().ms; };
  const auto idle_once = [&] {
    reset(timer_.timer);
    device.time(timer_.timer, timer_.may_gate, [] {});
  };
  const std::optional<double> watts_between = mean_watts(device, idle_once);
  const std::optional<double> joules =
      watts_between ? joules_of_run(device, run_once, *watts_between) : std::nullopt;
  if (!joules) return add_note("no energy: the driver has no counter for this GPU");
  check_run(true);
  findings_.joules = *joules;
}

void LiveTrial::tidy_up() {
  site_.device.synchronize();
  if (are_arrays_placed_) verdict_.tidy_up();
}

void LiveTrial::add_note(const std::string& note) {
  if (!note.empty()) findings_.note += (findings_.note.empty() ? "" : "; ") + note;
}

double LiveTrial::sample_cost_seconds() const {
  return (run_cost_ms_ + std::min(verdict_.check_ms(), run_cost_ms_)) / 1000;
}

// A phase that recurs, as a download before each check does, is stored once.
void LiveTrial::keep_new_phases(HostCalls& host) {
  for (PhaseTime& phase : host.take_phases()) {
    if (std::ranges::count(findings_.phases, phase.name, &PhaseTime::name) == 0) {
      findings_.phases.push_back(std::move(phase));
    }
  }
}

Findings LiveTrial::findings() {
  HostCalls& checking = verdict_.checker().host();
  if (problem_.download_ms && site_.is_on_gpu())
    checking.add_phase("download", *problem_.download_ms);
  keep_new_phases(checking);
  if (findings_.launches.empty() && variant_) findings_.launches = variant_->host().launches;
  Findings all = findings_;
  all.timer = timer_.timer;
  verdict_.fill_in(all);
  if (const std::string why = verdict_.why_unverified(); !why.empty()) {
    all.note = why + (all.note.empty() ? "" : "; ") + all.note;
  }
  return all;
}

}  // namespace ksweep
