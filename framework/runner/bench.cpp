#include "runner/bench.hpp"

#include <utility>

#include "plan/axes.hpp"
#include "runner/discovery.hpp"
#include "support/hash.hpp"

namespace ksweep {
namespace {

// Equal for the trials that would wait for the same reference answer.
std::string reference_of(const Trial& trial) {
  const Configuration& configuration = *trial.configuration;
  return hash_of({std::to_string(configuration.problem->number), configuration.answer_hash,
                  trial.expected->empty() ? "" : "expect"});
}

// The problem's id stands for the content that its files had when the campaign was planned.
Outcome check_files(const Problem& problem) {
  for (const auto& [path, hash] : problem.files) {
    if (std::error_code ignored;
        std::filesystem::is_directory(path, ignored) || hash_file(path) == hash)
      continue;
    return {Status::error, path + " changed during the campaign; run again with --retry-failed"};
  }
  return {};
}

}  // namespace

Bench::Bench(const Experiment& experiment, Turns& turns, std::unique_ptr<WorkerProcess> worker)
    : experiment_(experiment), turns_(turns), worker_(std::move(worker)) {}

void Bench::use_ranks(unsigned ranks) {
  if (ranks != ranks_) dismiss();
  ranks_ = ranks;
}

void Bench::foresee(const std::vector<const Trial*>& trials) {
  std::map<const Problem*, std::vector<TrialSpec>> specs;
  for (const Trial* trial : trials) {
    const Problem* problem = trial->configuration->problem;
    if (!problem->kernel->foresees || !launch_limit(trial->block, trial->grid).empty()) continue;
    specs[problem].push_back(trial_spec(*trial, Timer::wall));
  }
  for (auto& [problem, coming] : specs) {
    if (open(*problem).status != Status::ok) continue;
    Allowance allowance = setup_allowance();
    ask(request::Foresee{problem->number, std::move(coming)}, false, allowance);
  }
}

reply::Measured Bench::start(const Trial& trial, Timer timer, double hopeless_ms,
                             Allowance& allowance) {
  const Configuration& configuration = *trial.configuration;
  const auto hopeless = without_reference_.find(reference_of(trial));
  Outcome ready =
      hopeless != without_reference_.end() ? hopeless->second : open(*configuration.problem);
  if (ready.status == Status::ok) ready = wake(*trial.device);
  if (ready.status != Status::ok) return {std::move(ready), {.timer = timer}};
  held_[&trial] = {++trials_started_, timer};
  return measure(trial,
                 request::Start{configuration.problem->number, trials_started_,
                                trial_spec(trial, timer), hopeless_ms},
                 allowance);
}

reply::Measured Bench::take_samples(const Trial& trial, std::size_t count, Allowance& allowance) {
  return measure(trial, request::TakeSamples{held_.at(&trial).number, count}, allowance);
}

reply::Measured Bench::measure(const Trial& trial, const Request& request, Allowance& allowance) {
  const VariantInfo* variant = trial.configuration->variant;
  const bool alone =
      variant->uses_host || trial.is_split() || held_.at(&trial).timer == Timer::wall;
  reply::Measured measured = ask(request, alone, allowance);
  if (std::exchange(lost_in_reference_, false))
    without_reference_[reference_of(trial)] = measured.outcome;
  if (!holds(trial)) return measured;
  held_[&trial].timer = measured.findings.timer;
  if (is_sound(measured.outcome.status)) served_.insert(&trial);
  if (measured.outcome.status == Status::wrong) wrong_variant_ = variant;
  return measured;
}

void Bench::avoid_damage(const Trial& trial) {
  if (wrong_variant_ != nullptr && wrong_variant_ != trial.configuration->variant) replace_worker();
}

Outcome Bench::release(const Trial& trial) {
  const auto held = held_.extract(&trial);
  Allowance allowance = setup_allowance();
  return held ? ask(request::Release{held.mapped().number}, false, allowance).outcome : Outcome{};
}

void Bench::replace_worker() {
  worker_.reset();
  open_.clear();
  held_.clear();
  served_.clear();
  wrong_variant_ = nullptr;
  awake_.clear();
}

void Bench::close_problems() {
  Allowance allowance = setup_allowance();
  if (!open_.empty()) ask(request::Close{}, false, allowance);
  open_.clear();
  served_.clear();
  wrong_variant_ = nullptr;
}

void Bench::dismiss() {
  if (worker_) turns_.take(false, [&] { worker_->dismiss(); });
  replace_worker();
}

TrialSpec Bench::trial_spec(const Trial& trial, Timer timer) const {
  const Configuration& configuration = *trial.configuration;
  return {.variant = configuration.variant->name,
          .params = configuration.trial_params,
          .expected = *trial.expected,
          .gpus = trial.device->ordinals(),
          .block = trial.block,
          .grid = trial.grid,
          .threads = trial.threads,
          .timer = timer,
          .cold_cache = experiment_.measure.cold_cache,
          .warmup = experiment_.measure.warmup,
          .measures_energy = experiment_.measure.energy};
}

// A launcher that has failed once is not waited for again.
Outcome Bench::launch() {
  if (worker_ || ranks_ == 1) return {};
  if (unlaunchable_.contains(ranks_)) return unlaunchable_[ranks_];
  try {
    turns_.take(
        true, [&] { worker_ = std::make_unique<WorkerProcess>(ranks_, setup_allowance().limit); });
    return {};
  } catch (const UsageError& cannot_start) {
    return unlaunchable_[ranks_] = {Status::error, cannot_start.what()};
  }
}

Outcome Bench::wake(const DeviceInfo& device) {
  if (!device.is_gpu() || awake_.contains(&device)) return {};
  Allowance allowance = setup_allowance();
  Outcome outcome = ask(request::WakeGpu{device.ordinals()}, false, allowance).outcome;
  if (outcome.status == Status::ok) awake_.insert(&device);
  return outcome;
}

Outcome Bench::open(const Problem& problem) {
  if (open_.contains(&problem)) return {};
  if (unopenable_.contains({&problem, ranks_})) return unopenable_[{&problem, ranks_}];
  if (Outcome launched = launch(); launched.status != Status::ok) return launched;
  Allowance allowance = setup_allowance();
  Outcome outcome = check_files(problem);
  if (outcome.status == Status::ok) {
    // Alone, since it may take every core from a run that is being timed.
    outcome =
        ask(request::Open{problem.number, spec_of(problem, experiment_)}, true, allowance).outcome;
  }
  if (outcome.status == Status::ok) {
    open_.insert(&problem);
    return outcome;
  }
  outcome.message = "while building the problem: " + outcome.message;
  return unopenable_[{&problem, ranks_}] = outcome;
}

reply::Measured Bench::ask(const Request& request, bool alone, Allowance& allowance) {
  reply::Measured measured;
  try {
    if (!worker_) worker_ = std::make_unique<WorkerProcess>();
    Reply reply = turns_.take(alone, [&] { return worker_->ask(request, allowance); });
    if (auto* done = std::get_if<reply::Done>(&reply)) return {std::move(done->outcome)};
    measured = std::get<reply::Measured>(std::move(reply));
    if (measured.outcome.status == Status::crashed) replace_worker();
  } catch (const WorkerLost& lost) {
    measured.outcome = lost.outcome;
    lost_in_reference_ = lost.in_reference && std::holds_alternative<request::Start>(request);
    replace_worker();
  } catch (const UsageError& cannot_start) {
    measured.outcome = {Status::error, cannot_start.what()};
  }
  return measured;
}

Allowance Bench::setup_allowance() const {
  const double limit = experiment_.measure.setup_limit_seconds();
  return {limit, limit, "setup_timeout"};
}

}  // namespace ksweep
