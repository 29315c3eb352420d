#include "runner/group.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/statistics.hpp"
#include "core/stopwatch.hpp"
#include "plan/axes.hpp"
#include "runner/schedule.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// A group's trials finish together, so this is about the most work that a kill can lose.
constexpr double longest_group_seconds = 60;
// A shorter first run may be mostly the loading of code, so it is not pruned on that alone.
constexpr double convincing_run_ms = 5000;
constexpr double progress_of_step = 1.0 / (least_rounds + 2);

}  // namespace

Timer choose_timer(const Trial& trial, const MeasureSettings& measure) {
  const VariantInfo& variant = *trial.configuration->variant;
  const bool is_chosen = measure.timer && *measure.timer != Timer::reported;
  if (variant.reports_time && measure.timer != Timer::wall) return Timer::reported;
  if (!variant.gpu) return Timer::wall;
  // Neither the gate nor CUPTI would see the host's work, such as adding up the parts of a trial.
  if (trial.is_split()) return measure.timer == Timer::wall ? Timer::wall : Timer::events;
  if (measure.timer == Timer::cupti && variant.uses_host) return Timer::events;
  if (is_chosen) return *measure.timer;
  // With no warm-up the timed run loads the module, which cannot be done behind a gate.
  return variant.async && measure.warmup != 0 ? Timer::gated : Timer::events;
}

Group::Group(Bench& bench, const Experiment& experiment, const GroupEvents& events)
    : bench_(bench), experiment_(experiment), events_(events) {}

void Group::admit(Candidate candidate) {
  const Trial& trial = *candidate.trial;
  const MeasureSettings& measure = experiment_.measure;
  const Timer timer = choose_timer(trial, measure);
  Entrant entrant{candidate.search,
                  {&trial, utc_now(), {}, {.timer = timer}},
                  {measure.timeout_seconds, measure.setup_limit_seconds(), "timeout"}};
  if (const std::string limit = launch_limit(trial.block, trial.grid); !limit.empty()) {
    entrant.result.outcome = {Status::skipped, limit};
    return finish(entrant);
  }

  events_.working_on(trial);
  bench_.avoid_damage(trial);
  const Stopwatch starting;
  reply::Measured measured =
      bench_.start(trial, timer, hopeless_ms(candidate.search), entrant.allowance);
  // Building the problem must not part the first trial from its rivals; further references count.
  starting_seconds_ += entrants_.empty() ? entrant.allowance.charged : starting.seconds();
  if (!absorb(entrant, measured)) return;
  entrant.warmup = std::move(measured.samples);
  entrant.sampling.cost_seconds = measured.sample_cost_seconds;
  advance(entrant, progress_of_step);
  if (prune(entrant)) return;
  memory_left_ = measured.memory_left;
  // With no warm-up nothing tells its length but the time-out.
  sampling_seconds_ += entrant.warmup.empty()
                           ? longest_group_seconds / (measure.samples == 1 ? 1 : 8)
                           : expected_sampling_seconds(measure, entrant.sampling.cost_seconds);
  entrants_.push_back(std::move(entrant));
}

bool Group::is_full() const {
  return entrants_.size() >= most_entrants || memory_left_ < 0.5 ||
         starting_seconds_ + sampling_seconds_ >= longest_group_seconds ||
         (!entrants_.empty() && sampling_seconds_ >= events_.seconds_left());
}

std::vector<Candidate> Group::sample(std::mt19937_64& random) {
  while (!entrants_.empty()) {
    std::vector<Entrant*> order;
    for (Entrant& entrant : entrants_) order.push_back(&entrant);
    std::ranges::shuffle(order, random);
    for (Entrant* entrant : order) take_round(*entrant);
    entrants_.remove_if([](const Entrant& entrant) { return entrant.is_finished; });
  }
  return set_aside_;
}

void Group::take_round(Entrant& entrant) {
  SamplingState& sampling = entrant.sampling;
  const auto round_size = [&] {
    sampling.seconds_left = entrant.allowance.limit - entrant.allowance.charged;
    const bool is_late = sampling.rounds >= least_rounds && experiment_.measure.samples == 0 &&
                         events_.seconds_left() <= 0;
    return is_late ? 0 : next_round_size(experiment_.measure, sampling);
  };
  if (prune(entrant)) return;
  if (round_size() == 0) return finish(entrant);
  const Trial& trial = *entrant.result.trial;
  events_.working_on(trial);
  bench_.avoid_damage(trial);
  if (!bench_.holds(trial) && !restart(entrant)) return;

  const std::size_t count = std::max<std::size_t>(round_size(), 1);
  const double charged_before = entrant.allowance.charged;
  reply::Measured measured = bench_.take_samples(trial, count, entrant.allowance);
  if (!absorb(entrant, measured)) return;
  const double seconds = entrant.allowance.charged - charged_before;
  sampling.sampling_seconds += seconds;
  sampling.cost_seconds = seconds / static_cast<double>(count);
  for (Sample& sample : measured.samples) {
    sample.round = sampling.rounds;
    sampling.times_ms.push_back(sample.ms);
    entrant.result.samples.push_back(std::move(sample));
  }
  if (++sampling.rounds <= least_rounds) advance(entrant, progress_of_step);
  if (round_size() == 0) finish(entrant);
}

// After a neighbour has cost the worker. Its samples begin again too, or a kernel that fails only
// after several runs could pass by being restarted often enough.
bool Group::restart(Entrant& entrant) {
  entrant.allowance.charged = 0;
  entrant.forget_samples();
  reply::Measured measured =
      bench_.start(*entrant.result.trial, entrant.result.findings.timer, 0, entrant.allowance);
  return absorb(entrant, measured);
}

// False if the step ended the trial.
bool Group::absorb(Entrant& entrant, reply::Measured& measured) {
  TrialResult& result = entrant.result;
  if (measured.outcome.status == Status::out_of_memory && bench_.holds(*result.trial) &&
      bench_.has_served_others(*result.trial)) {
    set_aside(entrant);
    return false;
  }
  const bool worker_is_lost = !bench_.holds(*result.trial);
  if (!worker_is_lost) {
    if (measured.findings.timer != result.findings.timer) entrant.forget_samples();
    if (measured.findings.note.empty()) measured.findings.note = result.findings.note;
    result.findings = std::move(measured.findings);
  }
  if (measured.outcome.status != Status::ok) result.outcome = measured.outcome;
  if (!is_sound(result.outcome.status)) finish(entrant);
  return !entrant.is_finished;
}

void Group::Entrant::forget_samples() {
  result.samples.clear();
  sampling = {.cost_seconds = sampling.cost_seconds};
}

double Group::Entrant::typical_ms() const {
  if (!sampling.times_ms.empty()) return median(sampling.times_ms);
  return warmup.empty() ? INFINITY : warmup.back().ms;
}

// 0 if nothing is to be pruned.
double Group::hopeless_ms(const Search* search) const {
  if (experiment_.search.prune_factor == 0) return 0;
  double best_ms = search->best_ms();
  for (const Entrant& rival : entrants_) {
    if (rival.search == search && !rival.is_finished && rival.result.outcome.status == Status::ok) {
      best_ms = std::min(best_ms, rival.typical_ms());
    }
  }
  return std::isfinite(best_ms) ? experiment_.search.prune_factor * best_ms : 0;
}

// A trial is pruned only if even its fastest run was hopeless.
bool Group::prune(Entrant& entrant) {
  const double limit_ms = hopeless_ms(entrant.search);
  if (limit_ms == 0) return false;
  std::vector<double> times = entrant.sampling.times_ms;
  for (const Sample& run : entrant.warmup) times.push_back(run.ms);
  if (times.empty()) return false;
  const double fastest = std::ranges::min(times);
  if (fastest <= limit_ms || (times.size() < 2 && fastest < convincing_run_ms)) return false;
  const double factor = experiment_.search.prune_factor;
  entrant.result.outcome = {Status::pruned,
                            fmt::format("over {} times as slow as the best so far ({})", factor,
                                        format_time(limit_ms / factor))};
  finish(entrant);
  return true;
}

void Group::advance(Entrant& entrant, double progress) {
  progress = std::min(progress, 1 - entrant.progress);
  entrant.progress += progress;
  events_.advanced(progress);
}

void Group::set_aside(Entrant& entrant) {
  bench_.release(*entrant.result.trial);
  events_.advanced(-entrant.progress);
  entrant.is_finished = true;
  set_aside_.push_back({entrant.result.trial, entrant.search});
}

void Group::finish(Entrant& entrant) {
  TrialResult& result = entrant.result;
  const Outcome released = bench_.release(*result.trial);
  if (released.status != Status::ok && !is_failure(result.outcome.status)) {
    result.outcome = {released.status, "while releasing the trial: " + released.message};
  }
  const Status status = result.outcome.status;
  if (!is_sound(status) && status != Status::pruned) {
    result.samples.clear();
  } else if (result.samples.empty() && !entrant.warmup.empty()) {
    // Pruned, or too slow for another run before the time-out.
    result.samples = {entrant.warmup.back()};
    if (entrant.warmup.size() == 1 && result.findings.timer == Timer::gated) {
      result.findings.timer = Timer::events;
    }
  }
  entrant.search->tell(result.trial, search_time(status, entrant.typical_ms()));
  advance(entrant, 1);
  entrant.is_finished = true;
  events_.finished(std::move(result));
}

}  // namespace ksweep
