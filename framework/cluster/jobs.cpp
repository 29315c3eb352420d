#include "cluster/jobs.hpp"

#include <fmt/core.h>
#include <chrono>
#include <cstdlib>
#include <set>
#include <thread>
#include "cluster/arrays.hpp"
#include "core/stopwatch.hpp"
#include "store/database.hpp"
#include "store/merge.hpp"
#include "store/output_file.hpp"
#include "store/tally.hpp"
#include "support/files.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;
using ShardStage = ShardState::Stage;
using States = std::vector<ShardState>;

// Longer than Slurm's usual wait between SIGTERM and SIGKILL.
constexpr double settling_seconds = 90;

std::vector<QueuedJob> own_jobs(const Submission& submission) {
  return jobs_of(submission, queued_jobs({&submission, 1}));
}

// Without repeats.
TextList ids_of(const std::vector<QueuedJob>& jobs, bool of_shards) {
  std::set<std::string> ids;
  for (const QueuedJob& job : jobs) {
    if (job.shard.has_value() == of_shards) ids.insert(job.array);
  }
  return {ids.begin(), ids.end()};
}

// Just after a cancellation, shards are still saving and the merge is reading their databases.
std::vector<QueuedJob> settled_jobs(const Submission& submission) {
  const auto is_busy = [](const QueuedJob& job) {
    return job.state == "COMPLETING" || (!job.shard && job.state == "RUNNING");
  };
  for (const Stopwatch waiting; waiting.seconds() < settling_seconds;
       std::this_thread::sleep_for(std::chrono::seconds(1))) {
    std::vector<QueuedJob> jobs = own_jobs(submission);
    if (std::ranges::none_of(jobs, is_busy)) return jobs;
  }
  throw UsageError("a job of this campaign is still ending or merging; try again when it is done");
}

// A waiting merge job has to be replaced, and only its owner can cancel it.
void require_own_merge(const std::vector<QueuedJob>& jobs) {
  for (const QueuedJob& job : jobs) {
    if (job.shard || job.is_ours) continue;
    throw UsageError(fmt::format(
        "the merge job {} is another user's; let them resubmit, or wait until it has run",
        job.array));
  }
}

// Its scripts and its record name the place where it was made.
void require_unmoved(const Submission& submission) {
  const fs::path origin = submissions_folder(submission.database) / submission.id;
  std::error_code ignored;
  if (fs::equivalent(origin, submission.folder, ignored)) return;
  throw UsageError(fmt::format(
      "this campaign was copied or moved from {}, where its jobs would run; resubmit it there, or "
      "submit it anew. `--merge` works anywhere",
      origin.string()));
}

// Under a name that no earlier copy has.
void set_aside(const Submission& submission, const ShardState& state, const Notify& notify) {
  const TextList parts{"-wal", "-shm", "-journal", ""};
  const std::string database = submission.shard_file(state.shard, "db");
  const std::string first = submission.shard_file(state.shard, "damaged");
  std::string copy = first;
  const auto is_taken = [&](const std::string& part) { return fs::exists(copy + part); };
  for (int number = 2; std::ranges::any_of(parts, is_taken); ++number) {
    copy = fmt::format("{}-{}", first, number);
  }
  for (const std::string& part : parts) {
    if (fs::exists(database + part)) fs::rename(database + part, copy + part);
  }
  notify(fmt::format("{}, so shard {} begins again", state.fault, state.shard));
}

void reopen(const Submission& submission, const ShardState& state, bool retries,
            const Notify& notify) {
  const auto file = [&](const char* kind) { return submission.shard_file(state.shard, kind); };
  for (const char* kind : {"done", "requeues"}) fs::remove(file(kind));
  if (state.stage != ShardStage::damaged && !retries) return;
  fs::remove(file("progress"));
  if (state.stage == ShardStage::damaged) return set_aside(submission, state, notify);
  retire_failures(open_for_writing(file("db")), submission.id);
}

}  // namespace

Submission find_submission(const std::string& wanted, const std::string& database) {
  if (wanted.find('/') != std::string::npos || wanted == ".") return read_submission(wanted);
  std::vector<Submission> all = submissions_of(database);
  std::erase_if(all, [&](const Submission& other) { return !other.id.starts_with(wanted); });
  if (all.empty()) {
    throw UsageError(fmt::format("{} was submitted for {}; see `ksweep jobs --list`, or give --db",
                                 wanted.empty() ? "nothing" : "no campaign '" + wanted + "'",
                                 database));
  }
  if (all.size() > 1 && !wanted.empty()) {
    throw UsageError(fmt::format("several campaigns start with '{}'; give more digits", wanted));
  }
  return all.back();
}

std::vector<QueuedJob> jobs_if_any(const Submission& submission) {
  return has_slurm() ? own_jobs(submission) : std::vector<QueuedJob>{};
}

ShardTotals add_up(const States& states) {
  ShardTotals totals;
  for (const ShardState& state : states) {
    totals.planned += state.progress ? state.progress->planned : 0;
    totals.stored += state.progress ? state.progress->stored : 0;
    totals.failed += state.progress ? state.progress->failed : 0;
    totals.finished += state.stage == ShardStage::finished ? 1 : 0;
    if (state.job) totals.queued.push_back(state.shard);
    if (state.is_missing()) totals.missing.push_back(state.shard);
    if (state.stage == ShardStage::unreadable) totals.unreadable.push_back(state.shard);
  }
  return totals;
}

// The mark holds the number of trials that the shards had then.
bool is_merged(const Submission& submission, const ShardTotals& totals) {
  return totals.queued.empty() &&
         read_file(submission.merged_mark()).value_or("") == fmt::format("{}\n", totals.stored);
}

bool awaits_merge(const std::vector<QueuedJob>& jobs) {
  return std::ranges::any_of(jobs, [](const QueuedJob& job) { return !job.shard; });
}

std::vector<QueuedJob> cancel(const Submission& submission) {
  std::vector<QueuedJob> jobs = own_jobs(submission);
  const TextList arrays = ids_of(jobs, true);
  cancel_jobs(submission, arrays.empty() ? ids_of(jobs, false) : arrays);
  return jobs;
}

Resubmission resubmit(const Submission& submission, bool retries_failures, const Notify& notify) {
  require_unmoved(submission);
  const std::vector<QueuedJob> jobs = settled_jobs(submission);
  const States states = shard_states(submission, jobs);
  std::vector<std::size_t> shards;
  for (const ShardState& state : states) {
    if (state.stage == ShardStage::unreadable) {
      notify(fmt::format("shard {} is left as it is until it can be read: {}", state.shard,
                         state.fault));
      continue;
    }
    const bool retries = retries_failures && state.progress && state.progress->failed > 0;
    if (retries && state.job)
      notify(fmt::format("shard {} is in the queue; retry its failures later", state.shard));
    if (state.job || !(state.is_missing() || retries)) continue;
    require_own_merge(jobs);
    reopen(submission, state, retries, notify);
    shards.push_back(state.shard);
  }
  const ShardTotals totals = add_up(states);
  Resubmission done{.shards = shards,
                    .arrays = ids_of(jobs, true),
                    .has_unreadable_shards = !totals.unreadable.empty()};
  if (shards.empty()) {
    done.needs_merge =
        !done.has_unreadable_shards && !awaits_merge(jobs) && !is_merged(submission, totals);
    return done;
  }
  fs::remove(submission.merged_mark());
  done.new_arrays = submit_shards(submission, shards, notify);
  done.arrays.insert(done.arrays.end(), done.new_arrays.begin(), done.new_arrays.end());
  done.stale_merges = ids_of(jobs, false);
  return done;
}

MergedShards merge_shards(const Submission& submission, const std::string& target_path,
                          const Notify& notify) {
  // The merge job follows the shards, and its node may have no way to ask Slurm.
  const char* own_name = std::getenv("SLURM_JOB_NAME");
  const bool is_merge_job = own_name != nullptr && own_name == submission.merge_job_name();
  const States states =
      shard_states(submission, is_merge_job ? std::vector<QueuedJob>{} : jobs_if_any(submission));
  const Connection target = open_for_writing(target_path);
  std::size_t added = 0;
  bool has_conflicts = false;
  for (const ShardState& state : states) {
    const std::string source = submission.shard_file(state.shard, "db");
    if (!state.fault.empty()) {
      notify(fmt::format("shard {} is left out: {}", state.shard, state.fault));
    } else if (!state.job && database_exists(source)) {
      const Merged merged = merge(open_for_reading(source), target);
      added += merged.trials;
      report_conflicts(source, merged.conflicts, notify);
      has_conflicts = has_conflicts || !merged.conflicts.empty();
    }
  }
  const ShardTotals totals = add_up(states);
  if (totals.queued.empty() && totals.unreadable.empty())
    OutputFile(submission.merged_mark()).write(fmt::format("{}\n", totals.stored));
  return {added, tally(target, submission.id).trials, totals, mixed_models(target, submission.id),
          has_conflicts};
}

}  // namespace ksweep
