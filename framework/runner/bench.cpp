#include "runner/bench.hpp"

#include "runner/discovery.hpp"

namespace ksweep {

Bench::Bench(const Experiment& experiment, Turns& turns, std::unique_ptr<WorkerProcess> worker)
    : experiment_(experiment), turns_(turns), worker_(std::move(worker)) {}

reply::Measured Bench::start(const Trial& trial, Timer timer, double hopeless_ms,
                             Allowance& allowance) {
  const Configuration& configuration = *trial.configuration;
  Outcome ready = open(*configuration.problem);
  if (ready.status == Status::ok) ready = wake(*trial.device);
  if (ready.status != Status::ok) return {std::move(ready), {.timer = timer}};
  const TrialSpec spec{.variant = configuration.variant->name,
                       .params = configuration.trial_params,
                       .expected = *trial.expected,
                       .gpu = trial.device->ordinal,
                       .block = trial.block,
                       .grid = trial.grid,
                       .threads = trial.threads,
                       .timer = timer,
                       .cold_cache = experiment_.measure.cold_cache,
                       .warmup = experiment_.measure.warmup};
  const std::size_t number = held_[&trial] = ++trials_started_;
  reply::Measured measured =
      ask(request::Start{configuration.problem->number, number, spec, hopeless_ms},
          configuration.variant->uses_host, allowance);
  if (is_sound(measured.outcome.status)) is_used_ = true;
  return measured;
}

reply::Measured Bench::take_samples(const Trial& trial, std::size_t count, Allowance& allowance) {
  return ask(request::TakeSamples{held_.at(&trial), count}, trial.configuration->variant->uses_host,
             allowance);
}

Outcome Bench::release(const Trial& trial) {
  const auto held = held_.extract(&trial);
  Allowance allowance = setup_allowance();
  return held ? ask(request::Release{held.mapped()}, false, allowance).outcome : Outcome{};
}

void Bench::replace_worker() {
  worker_.reset();
  open_.clear();
  held_.clear();
  is_used_ = false;
  is_gpu_awake_ = false;
}

void Bench::close_problems() {
  Allowance allowance = setup_allowance();
  if (!open_.empty()) ask(request::Close{}, false, allowance);
  open_.clear();
}

void Bench::dismiss() {
  if (worker_) turns_.take(false, [&] { worker_->dismiss(); });
  replace_worker();
}

Outcome Bench::wake(const DeviceInfo& device) {
  if (!device.is_gpu() || is_gpu_awake_) return {};
  Allowance allowance = setup_allowance();
  Outcome outcome = ask(request::WakeGpu{device.ordinal}, false, allowance).outcome;
  is_gpu_awake_ = outcome.status == Status::ok;
  return outcome;
}

Outcome Bench::open(const Problem& problem) {
  if (open_.contains(&problem)) return {};
  if (unopenable_.contains(&problem)) return unopenable_[&problem];
  Allowance allowance = setup_allowance();
  Outcome outcome =
      ask(request::Open{problem.number, spec_of(problem, experiment_)}, false, allowance).outcome;
  if (outcome.status == Status::ok) {
    open_.insert(&problem);
    return outcome;
  }
  outcome.message = "while building the problem: " + outcome.message;
  return unopenable_[&problem] = outcome;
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
