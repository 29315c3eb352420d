#include "worker/trial.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "device/host.hpp"
#include "device/pinning.hpp"
#include "worker/ceiling.hpp"
#include "worker/energy.hpp"
#include "worker/preparation.hpp"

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
    if (is_pruned(times, prune_limit_ms) && !findings_.is_disturbed) return runs;
    // One run does not show how much quicker the next will be.
    if (times.size() > 1) examine(std::ranges::min(times));
  }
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
  note_reading_input(variant_->declares_reading_input());
  if (const unsigned wanted = site_.spec.threads; wanted > 0) {
    findings_.threads = start_threads(wanted);
    if (findings_.threads < wanted) {
      add_note(
          fmt::format("OpenMP's settings allow {} of the {} threads", findings_.threads, wanted));
    }
  }
  verdict_.begin(*variant_);
  if (timer_.timer != Timer::cupti) return;
  if (const std::string obstacle = site_.device.why_no_cupti(); !obstacle.empty()) {
    add_note(timer_.do_without_cupti(obstacle));
  }
}

// That run's time must neither end the warm-up nor have the trial pruned.
void LiveTrial::compile() {
  run(*variant_, {}, false);
  check_run(true);
}

std::vector<Sample> LiveTrial::warm_up(double prune_limit_ms) {
  const SamplingSettings& sampling = site_.spec.sampling;
  findings_.is_disturbed = !await_free_device();
  if (timer_.is_interpreted) compile();
  Timing first = run(*variant_, timer_.setup(true));
  // It may have loaded code, which says nothing of later runs.
  timer_.heed({.call_ms = first.call_ms, .has_many_blocks = first.has_many_blocks}, 0);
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
  // The warm-up's runs are no samples.
  if (!std::exchange(has_samples_, true)) findings_.is_disturbed = false;
  findings_.is_disturbed = findings_.is_disturbed || !await_free_device();
  if (variant_->has_run()) make_extra_checked_runs(extra_checking_seconds);
  if (!site_.spec.cold_cache && site_.ranks.any(rewarms(site_.spec.sampling, run_cost_ms_))) {
    take_sample();
    check_run(false);
  }
  std::vector<Sample> samples;
  while (samples.size() < count) {
    const Timer timer = timer_.timer;
    Sample sample = take_undisturbed_sample();
    site_.device.annotate(sample);
    if (timer_.timer != timer) samples.clear();
    samples.push_back(std::move(sample));
    check_run(samples.size() == count);
  }
  if (!is_examined_) examine(samples.back().ms);
  return samples;
}

void LiveTrial::make_extra_checked_runs(double seconds) {
  if (seconds == 0) return;
  const double kept_cost_ms = run_cost_ms_;
  const Stopwatch spent;
  while (!site_.ranks.any(verdict_.checked_runs() >= wanted_checked_runs ||
                          spent.seconds() + run_cost_ms_ / 1000 > seconds)) {
    run(*variant_, {}, false);
    check_run(false);
  }
  run_cost_ms_ = kept_cost_ms;
}

void LiveTrial::examine(double run_ms) {
  is_examined_ = true;
  findings_.launches = variant_->host().launches;
  const FreshFindings fresh = verdict_.check_fresh_input(*variant_, run_cost_ms_);
  note_reading_input(fresh.reads_input);
  if (fresh.is_unsettled) {
    variant_.reset();
    variant_ = std::make_unique<PreparedVariant>(problem_, site_);
    variant_->prepare();
    run(*variant_, {}, false);
    check_run(true);
  }
  if (reads_input_) charge_preparation(run_ms);
  if (const double ms = fresh.kept_work_ms; ms > findings_.preparation.ms)
    findings_.preparation = {ms, ms, ms};
  set_against_ceiling(run_ms);
}

// A GPU trial gets fresh values only on the GPU, so one that reads the host's copy is found too.
void LiveTrial::note_reading_input(bool reads_input) {
  reads_input_ = reads_input;
  timer_.only_dispatches = !reads_input && !problem_.arrays().inputs().empty();
}

void LiveTrial::charge_preparation(double run_ms) {
  // Where a second one has failed, as for lack of memory, the first must do.
  if (site_.spec.leaves_out(Stage::timing_preparation)) {
    const double ms = phase_ms("prepare");
    findings_.preparation = {ms, ms, ms};
    return;
  }
  const double kept_cost_ms = run_cost_ms_;
  bool is_first = true;
  findings_.preparation =
      measure_preparation(problem_, site_, run_ms, [&](PreparedVariant& variant) {
        const double ms = run(variant, {}, false).ms;
        verdict_.check_run(variant, run_cost_ms_, std::exchange(is_first, false));
        return ms;
      });
  verdict_.checker().require_intact();
  run_cost_ms_ = kept_cost_ms;
}

Sample LiveTrial::take_sample() {
  while (true) {
    const bool is_first = !variant_->has_run();
    Timing timing = run(*variant_, timer_.setup(is_first));
    unsigned launches = 0;
    for (const LaunchRecord& launch : variant_->host().launches) launches += launch.count;
    const TimerChoice::Heeded heeded = timer_.heed(timing, launches);
    add_note(heeded.note);
    if (heeded.is_kept) return {.ms = timing.ms, .parts = std::move(timing.parts)};
    check_run(false);
  }
}

Sample LiveTrial::take_undisturbed_sample() {
  while (true) {
    Sample sample = take_sample();
    if (findings_.is_disturbed || !site_.ranks.is_alone() || !site_.device.is_shared())
      return sample;
    // The one run of a long trial is not repeated.
    findings_.is_disturbed = site_.spec.longest_fresh_run_seconds == 0 ||
                             !site_.waiter.await(site_.device, site_.activity);
    if (findings_.is_disturbed) return sample;
    check_run(false);
  }
}

// Ranks may share a GPU with each other, so they do not look.
bool LiveTrial::await_free_device() {
  return !site_.ranks.is_alone() || !site_.device.is_shared() ||
         site_.waiter.await(site_.device, site_.activity);
}

void LiveTrial::reset(PreparedVariant& variant, bool is_kept) {
  verdict_.checker().reset(variant.handle());
  variant.fill_mirrors();
  // It could cost a timed run a change in how the GPU divides its cache.
  if (!is_kept || (!variant.has_run() && site_.spec.sampling.warmup != 0)) {
    site_.memories.front()->poison_shared_memory();
  }
  if (!is_kept || !site_.spec.cold_cache || timer_.timer == Timer::reported) return;
  // Other memory that a run reads, such as a prepared copy of the input, is not known.
  Ranges ranges;
  if (!reads_input_ && !problem_.has_own_memory() && !problem_.arrays().inputs().empty()) {
    for (const GuardedArray* array : problem_.arrays().reachable()) {
      ranges.emplace_back(array->host_block.get(), array->bytes());
    }
  }
  site_.device.flush_cache(timer_.timer, std::max(site_.spec.threads, 1U), ranges);
}

Timing LiveTrial::run(PreparedVariant& variant, const TimerSetup& timer, bool is_kept) {
  const Stopwatch whole_run;
  std::optional<PinnedFirstThread> pinned;
  if (!site_.is_on_gpu() && timer_.timer != Timer::reported) pinned.emplace();
  reset(variant, is_kept);
  Timing timing = variant.run(timer);
  run_cost_ms_ = whole_run.ms();
  return timing;
}

void LiveTrial::set_against_ceiling(double run_ms) {
  // An external program's work is known only by name, and it may run anywhere.
  const bool is_external = timer_.timer == Timer::reported && problem_.arrays().outputs().empty();
  if (!site_.ranks.is_alone() || is_external) return;
  site_.activity.enter(Stage::device);
  findings_.ceiling = nearest_ceiling(variant_->host().demand, findings_.work, problem_.arrays(),
                                      verdict_.checker().answered(), run_ms, site_.device);
  if (site_.device.is_shared()) {
    findings_.ceiling = {};
    site_.device.forget_limits();
  }
  site_.activity.enter(Stage::trial);
}

void LiveTrial::measure_energy() {
  Device& device = site_.device;
  if (!site_.is_on_gpu()) return;
  if (!site_.ranks.is_alone() || device.streams().size() > 1) {
    return add_note("no energy: it is measured only on one GPU and one rank");
  }
  if (!variant_->has_run()) run(*variant_, timer_.setup(true));
  const auto run_once = [this] { return take_sample().ms; };
  const auto idle_once = [&] {
    reset(*variant_, true);
    device.time(timer_.setup(false), [] {});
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

double LiveTrial::phase_ms(std::string_view name) const {
  const auto phase = std::ranges::find(findings_.phases, name, &PhaseTime::name);
  return phase != findings_.phases.end() ? phase->ms : 0;
}

Findings LiveTrial::findings() {
  HostCalls& checking = verdict_.checker().host();
  if (problem_.download_ms && site_.is_on_gpu())
    checking.add_phase("download", *problem_.download_ms);
  keep_new_phases(checking);
  if (findings_.launches.empty() && variant_) findings_.launches = variant_->host().launches;
  Findings all = findings_;
  all.transfer_ms = phase_ms("upload") + phase_ms("download");
  all.timer = timer_.timer;
  if (variant_) {
    for (const auto& [name, value] : variant_->host().notes) all.notes[name] = value;
  }
  verdict_.fill_in(all);
  if (const std::string why = verdict_.why_unverified(); !why.empty()) {
    all.note = why + (all.note.empty() ? "" : "; ") + all.note;
  }
  return all;
}

}  // namespace ksweep
