#include "cluster/shard_job.hpp"

#include <fmt/core.h>

#include "cluster/preflight.hpp"
#include "core/numbers.hpp"
#include "plan/identity.hpp"
#include "store/output_file.hpp"
#include "store/tally.hpp"
#include "support/atomic_file.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

// Many jobs write to one shared disk.
constexpr double saving_interval_seconds = 2;
constexpr double idle_saving_interval_seconds = 60;

// Of jobs that start together, only one writes it.
void write_unless_present(const std::string& path, const std::string& text) {
  if (std::error_code ignored; fs::exists(path, ignored)) return;
  AtomicFile file(path);
  file.write(text);
  file.sync();
  file.commit_unless_present();
}

}  // namespace

ShardJob::ShardJob(const std::string& folder, Shard shard, Notify notify)
    : submission_(read_submission(folder)),
      shard_(shard.index),
      notify_(std::move(notify)),
      at_start_(read_progress(submission_, shard_).value_or(ShardProgress{})) {
  setenv(frozen_file_variable, submission_.frozen_file().c_str(), 1);
  setenv(original_file_variable, submission_.original.c_str(), 1);
  if (shard.count == submission_.shards) return;
  throw UsageError(fmt::format("this submission needs --shard I/{}; for another split, submit anew",
                               submission_.shards));
}

void ShardJob::restore(Experiment& experiment, Machine& machine) const {
  // The other shards' trials are planned too, before they are left out.
  if (machine.gpus.empty() && submission_.cpu_shards.contains(shard_)) {
    machine.gpus = promised_gpus(submission_.gpus);
  }
  // Going on without them would look like a finished shard.
  if (submission_.needs_gpu && machine.gpus.empty()) {
    throw UsageError(fmt::format("the campaign has GPU trials, but {} has no GPU for this job: {}",
                                 machine.host, machine.why_no_gpu));
  }
  keep_first_cpu_count(machine);
  if (const std::string limit = setting(setup_timeout_variable); !limit.empty()) {
    experiment.measure.setup_timeout_seconds = parse_duration(limit).value_or(0);
    if (experiment.measure.setup_timeout_seconds <= 0) {
      throw UsageError(
          fmt::format("{} must be as 90s or 5m, not '{}'", setup_timeout_variable, limit));
    }
  }
  experiment.directory = fs::path(submission_.original).parent_path();
  experiment.frozen = submission_.frozen_file();
  // A budget is for the shard, however often it is requeued. 0 would mean no limit.
  double& budget = experiment.search.seconds;
  if (budget > 0) budget = std::max(budget - at_start_.seconds, 1e-12);
}

// With another count, threads = "all" would name other trials.
void ShardJob::keep_first_cpu_count(Machine& machine) const {
  const std::int64_t here = machine.cpu.processors;
  write_unless_present(submission_.cpus_file(), fmt::format("{}\n", here));
  const std::int64_t first =
      to_integer(std::string(trim(read_file(submission_.cpus_file()).value_or("")))).value_or(0);
  if (first < 1) {
    throw UsageError(fmt::format("{} holds no count of CPUs; restore it", submission_.cpus_file()));
  }
  if (first > here) {
    notify_(
        fmt::format("warning: all threads means {}, as in the campaign's first job, but this one "
                    "has {}; set cpus in the profile to get the same everywhere",
                    first, plural(here, "CPU")));
  }
  machine.cpu.processors = first;
}

void ShardJob::check_inputs(const Plan& plan) const {
  write_unless_present(submission_.inputs_file(), inputs_text(submission_, plan));
  write_unless_present(submission_.sources_file(), sources_text(plan));
  require_same_inputs(submission_, plan);
  const auto lacks_gpu = [](const Placement& place) { return is_only_promised(*place.device); };
  if (std::ranges::any_of(plan.placements, lacks_gpu)) {
    throw UsageError(
        "this shard asked for no GPU, but with the job's plugins it has GPU trials; set always_gpu "
        "= true in the profile, and submit anew");
  }
}

void ShardJob::restore(InvocationRecord& invocation) const {
  invocation.experiment_path = submission_.original;
  invocation.git_commit = submission_.git_commit;
  invocation.git_dirty = submission_.git_dirty;
}

void ShardJob::count_other_nodes(const Connection& database,
                                 const std::vector<const Trial*>& trials,
                                 const MeasureSettings& measure, StoredTrials& stored) const {
  if (stored.empty()) return;
  for (const std::string& model : device_models(database, submission_.id)) {
    for (const Trial* held : trials) {
      const Trial& trial = *held;
      if (trial.device->model == model) continue;
      DeviceInfo device = *trial.device;
      device.model = model;
      Trial elsewhere = trial;
      elsewhere.device = &device;
      const auto found = stored.find(resume_key(elsewhere, measure));
      if (found == stored.end()) continue;
      // Its time must not prune the trials of this model.
      StoredTrial untimed = found->second;
      if (!is_failure(untimed.status)) untimed.status = Status::unverified;
      untimed.total_ms = 0;
      stored.try_emplace(resume_key(trial, measure), untimed);
    }
  }
}

void ShardJob::begin(const Schedule& schedule, std::size_t failed) {
  at_start_ = {.planned = schedule.already_done + schedule.to_run,
               .stored = schedule.already_done,
               .failed = failed,
               .seconds = at_start_.seconds,
               .job = setting("SLURM_ARRAY_JOB_ID") + "_" + setting("SLURM_ARRAY_TASK_ID"),
               .node = setting("SLURMD_NODENAME")};
  since_start_ = {};
  fs::remove(submission_.shard_file(shard_, "done"));
  save({});
}

void ShardJob::update(const Progress& progress) {
  const bool has_news = progress.stored != saved_trials_;
  if (since_saving_.seconds() >
      (has_news ? saving_interval_seconds : idle_saving_interval_seconds)) {
    save(progress);
  }
}

void ShardJob::end(const Progress& progress, bool is_unfinished) {
  save(progress);
  if (!is_unfinished) OutputFile(submission_.shard_file(shard_, "done")).write("");
}

void ShardJob::save(const Progress& progress) {
  ShardProgress now = at_start_;
  now.stored += progress.stored;
  now.failed += progress.failed;
  now.seconds += since_start_.seconds();
  OutputFile(submission_.shard_file(shard_, "progress")).write(progress_text(now));
  if (progress.stored != saved_trials_) fs::remove(submission_.shard_file(shard_, "requeues"));
  saved_trials_ = progress.stored;
  since_saving_ = {};
}

}  // namespace ksweep
