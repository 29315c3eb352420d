#include "runner/worker_client.hpp"

#include <array>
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

// A context of the worker's own would take memory from a program, or in exclusive mode shut it out.
std::vector<int> gpus_of_worker(const Trial& trial) {
  return trial.configuration->variant->starts_gpu_program ? std::vector<int>()
                                                          : trial.device->ordinals();
}

Outcome blame_reference(const Activity& failed, const Outcome& outcome) {
  if (outcome.status == Status::timeout || outcome.status == Status::out_of_memory) return outcome;
  return {Status::error, "the reference " + failed.reference + " is at fault: " + outcome.message};
}

}  // namespace

WorkerClient::WorkerClient(const Experiment& experiment, Turns& turns,
                           std::unique_ptr<WorkerProcess> worker, WaitListener waiting)
    : experiment_(experiment),
      turns_(turns),
      waiting_(std::move(waiting)),
      worker_(std::move(worker)) {}

void WorkerClient::take_turn_on(const DeviceInfo& device) {
  // A new worker and its problem take a while, so a turn should be longer than that.
  constexpr double shortest_turn_seconds = 20;
  if (gpu_lock_) {
    const bool is_other = device.is_gpu() && gpus_of(device).slots != gpu_lock_->lockable().slots;
    const bool has_had_turn = !device.is_gpu() || gpu_turn_.seconds() > shortest_turn_seconds;
    if (is_other || (has_had_turn && gpu_lock_->is_wanted())) {
      dismiss();
      gpu_lock_.reset();
    }
  }
  if (gpu_lock_ || !device.is_gpu()) return;
  gpu_lock_.emplace(gpus_of(device), true, waiting_);
  gpu_turn_ = {};
}

void WorkerClient::use_ranks(unsigned ranks) {
  if (ranks != ranks_) dismiss();
  ranks_ = ranks;
}

void WorkerClient::foresee(const std::vector<const Trial*>& trials) {
  std::map<const Problem*, std::vector<TrialSpec>> specs;
  for (const Trial* trial : trials) {
    const Problem* problem = trial->configuration->problem;
    if (!problem->kernel->foresees || !launch_limit(trial->block, trial->grid).empty()) continue;
    specs[problem].push_back(trial_spec(*trial, {}));
  }
  for (auto& [problem, coming] : specs) {
    if (open(*problem).status != Status::ok) continue;
    Allowance allowance = setup_allowance();
    ask(request::Foresee{problem->number, std::move(coming)}, Need::share, allowance);
  }
}

reply::Measured WorkerClient::start(const Trial& trial, const TimerChoice& timer,
                                    double prune_limit_ms, Allowance& allowance) {
  const Problem& problem = *trial.configuration->problem;
  for (const double charged = allowance.charged;; allowance.charged = charged) {
    // Opening it may cost the worker, so it comes first.
    const Problem* first = trial.configuration->first_problem;
    if (first != nullptr && open(*first).status != Status::ok) first = nullptr;
    const auto faulty = without_reference_.find(reference_of(trial));
    Outcome ready = faulty != without_reference_.end() ? faulty->second : open(problem);
    if (ready.status == Status::ok) ready = wake(trial);
    if (ready.status != Status::ok) return {std::move(ready), {.timer = timer.timer}};
    held_[&trial] = {++trials_started_, timer.timer};
    const request::Start request{problem.number, trials_started_, trial_spec(trial, timer),
                                 prune_limit_ms, (first != nullptr ? *first : problem).number};
    if (std::optional<reply::Measured> measured = measure(trial, request, allowance)) {
      return std::move(*measured);
    }
  }
}

reply::Measured WorkerClient::take_samples(const Trial& trial, std::size_t count,
                                           double extra_checking_seconds, Allowance& allowance) {
  const request::TakeSamples request{held_.at(&trial).number, count, extra_checking_seconds};
  return measure(trial, request, allowance).value_or(reply::Measured{});
}

reply::Measured WorkerClient::save_answer(const Trial& trial, const std::string& stem,
                                          std::uint64_t limit) {
  const Problem& problem = *trial.configuration->problem;
  Outcome ready = open(problem);
  if (ready.status == Status::ok) ready = wake(trial);
  if (ready.status != Status::ok) return {std::move(ready)};
  Allowance allowance = setup_allowance();
  allowance.limit += experiment_.measure.timeout_seconds;
  reply::Measured saved =
      ask(request::SaveAnswer{problem.number, trial_spec(trial, {}), stem, limit}, Need::all,
          allowance);
  // The run may have damaged the problem, or the GPU's context.
  if (saved.outcome.status != Status::ok) replace_worker();
  return saved;
}

std::optional<reply::Measured> WorkerClient::measure(const Trial& trial, const Request& request,
                                                     Allowance& allowance) {
  const VariantInfo* variant = trial.configuration->variant;
  const bool alone =
      variant->uses_host || trial.is_split() || held_.at(&trial).timer == Timer::wall;
  reply::Measured measured = ask(request, alone ? Need::quiet : Need::share, allowance);
  Outcome& outcome = measured.outcome;
  if (!is_sound(outcome.status)) {
    const Activity& failed = allowance.activity;
    if (leave_out(trial, failed, outcome.status)) return replace_worker(), std::nullopt;
    // Building the problem again may have overwritten global state that only this variant uses.
    const bool is_new_here = std::ranges::none_of(served_, [variant](const Trial* other) {
      return other->configuration->variant == variant;
    });
    if (outcome.status == Status::wrong && measured.has_fresh_input && is_new_here &&
        !served_.empty() && measured.findings.checked_runs == 1) {
      return replace_worker(), std::nullopt;
    }
    if (failed.stage == Stage::fresh_run) outcome.message = "on fresh input: " + outcome.message;
    if (!failed.reference.empty() && outcome.status != Status::out_of_memory) {
      without_reference_[reference_of(trial)] = outcome = blame_reference(failed, outcome);
    }
  }
  if (!holds(trial)) return measured;
  held_[&trial].timer = measured.findings.timer;
  if (is_sound(outcome.status)) served_.insert(&trial);
  if (outcome.status == Status::wrong) wrong_variant_ = variant;
  is_spoilt_ = measured.has_spoilt_problem;
  return measured;
}

// False if the failure is the trial's own, or that of its problem's reference.
bool WorkerClient::leave_out(const Trial& trial, const Activity& failed, Status status) {
  Stage stage = failed.stage;
  if (stage == Stage::timing_preparation && status == Status::wrong) return false;
  const bool is_fresh = stage >= Stage::fresh_run && stage <= Stage::making_fresh_input;
  if (!failed.reference.empty()) {
    if (!is_fresh && stage != Stage::comparing_plugins) return false;
    if (is_fresh) stage = Stage::making_fresh_input;
  }
  if (stage == Stage::fresh_run && status == Status::out_of_memory) {
    stage = Stage::making_fresh_input;
  }
  const bool meets_limit = stage == Stage::fresh_run && status == Status::skipped;
  if (!is_experiment(stage) && !meets_limit) return false;
  const Configuration& configuration = *trial.configuration;
  const bool is_of_variant = stage < Stage::making_fresh_input;
  std::vector<Stage>& stages =
      is_of_variant ? left_out_[&configuration] : left_out_[configuration.problem];
  if (std::ranges::count(stages, stage) > 0) return false;
  stages.push_back(stage);
  return true;
}

void WorkerClient::avoid_damage(const Trial& trial) {
  const bool is_other = wrong_variant_ != nullptr && wrong_variant_ != trial.configuration->variant;
  if (is_other || is_spoilt_) replace_worker();
}

Outcome WorkerClient::release(const Trial& trial) {
  const auto held = held_.extract(&trial);
  Allowance allowance = setup_allowance();
  return held ? ask(request::Release{held.mapped().number}, Need::share, allowance).outcome
              : Outcome{};
}

void WorkerClient::replace_worker() {
  worker_.reset();
  open_.clear();
  held_.clear();
  served_.clear();
  wrong_variant_ = nullptr;
  is_spoilt_ = false;
  awake_.clear();
}

void WorkerClient::close_problems() {
  Allowance allowance = setup_allowance();
  if (!open_.empty()) ask(request::Close{}, Need::share, allowance);
  open_.clear();
  served_.clear();
  wrong_variant_ = nullptr;
  is_spoilt_ = false;
}

void WorkerClient::dismiss() {
  if (worker_) turns_.take(false, [&] { worker_->dismiss(); });
  replace_worker();
}

TrialSpec WorkerClient::trial_spec(const Trial& trial, const TimerChoice& timer) const {
  const Configuration& configuration = *trial.configuration;
  const MeasureSettings& measure = experiment_.measure;
  std::vector<Stage> left_out;
  for (const void* owner : std::array<const void*, 2>{&configuration, configuration.problem}) {
    if (const auto found = left_out_.find(owner); found != left_out_.end()) {
      left_out.insert(left_out.end(), found->second.begin(), found->second.end());
    }
  }
  const double time_limit = std::min(measure.timeout_seconds, measure.setup_limit_seconds());
  Values params = configuration.trial_params;
  const bool starts_program = configuration.variant->starts_gpu_program;
  if (starts_program) params["gpu_ordinal"] = std::int64_t{trial.device->ordinal};
  return {.variant = configuration.variant->name,
          .params = std::move(params),
          .expected = *trial.expected,
          .gpus = gpus_of_worker(trial),
          .block = trial.block,
          .grid = trial.grid,
          .threads = trial.threads,
          .timer = timer,
          .cold_cache = measure.cold_cache,
          .sampling = measure,
          .measures_energy = measure.energy,
          .reuse = measure.reuse,
          .longest_fresh_run_seconds = longest_fresh_run_seconds(measure, time_limit),
          .left_out = std::move(left_out),
          .cost = configuration.cost()};
}

// A launcher that has failed once is not waited for again.
Outcome WorkerClient::launch() {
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

Outcome WorkerClient::wake(const Trial& trial) {
  const DeviceInfo& device = *trial.device;
  if (gpus_of_worker(trial).empty() || awake_.contains(&device)) return {};
  Allowance allowance = setup_allowance();
  Outcome outcome = ask(request::WakeGpu{device.ordinals()}, Need::share, allowance).outcome;
  if (outcome.status == Status::ok) awake_.insert(&device);
  return outcome;
}

Outcome WorkerClient::open(const Problem& problem) {
  if (open_.contains(&problem)) return {};
  if (!problem.refusal.empty()) return {Status::error, problem.refusal};
  if (unopenable_.contains({&problem, ranks_})) return unopenable_[{&problem, ranks_}];
  kind_ = is_script(problem.plugin->path) ? WorkerKind::python : WorkerKind::native;
  if (worker_ && worker_->kind() < kind_) dismiss();
  if (Outcome launched = launch(); launched.status != Status::ok) return launched;
  Allowance allowance = setup_allowance();
  Outcome outcome = check_files(problem);
  if (outcome.status == Status::ok) {
    // Alone, since it may take every core from a run that is being timed.
    outcome =
        ask(request::Open{problem.number, spec_of(problem, experiment_)}, Need::all, allowance)
            .outcome;
  }
  if (outcome.status == Status::ok) {
    open_.insert(&problem);
    return outcome;
  }
  if (!allowance.activity.reference.empty()) outcome = blame_reference(allowance.activity, outcome);
  outcome.message = "while building the problem: " + outcome.message;
  return unopenable_[{&problem, ranks_}] = outcome;
}

reply::Measured WorkerClient::ask(const Request& request, Need need, Allowance& allowance) {
  reply::Measured measured;
  try {
    if (!worker_) worker_ = std::make_unique<WorkerProcess>(kind_);
    Reply reply = turns_.take(need != Need::share, [&] {
      const MachineLock cores(own_cores(), need == Need::quiet, waiting_);
      return worker_->ask(request, allowance);
    });
    if (auto* done = std::get_if<reply::Done>(&reply)) return {std::move(done->outcome)};
    measured = std::get<reply::Measured>(std::move(reply));
    if (measured.outcome.status == Status::crashed) replace_worker();
  } catch (const WorkerLost& lost) {
    measured.outcome = lost.outcome;
    replace_worker();
  } catch (const UsageError& cannot_start) {
    measured.outcome = {Status::error, cannot_start.what()};
  }
  return measured;
}

Allowance WorkerClient::setup_allowance() const {
  const double limit = experiment_.measure.setup_limit_seconds();
  return {limit, limit, "setup_timeout"};
}

}  // namespace ksweep
