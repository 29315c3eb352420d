#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <set>
#include <thread>

#include "cli/common.hpp"
#include "cli/shard_states.hpp"
#include "core/stopwatch.hpp"
#include "report/trial_cells.hpp"
#include "store/database.hpp"
#include "store/merge.hpp"
#include "store/output_file.hpp"
#include "store/tally.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;
using Stage = ShardState::Stage;
using States = std::vector<ShardState>;

// Longer than Slurm's usual wait between SIGTERM and SIGKILL.
constexpr double settling_seconds = 90;

Submission find_submission(const Arguments& arguments) {
  const std::string wanted = arguments.operands.empty() ? "" : arguments.operands[0];
  if (wanted.find('/') != std::string::npos || wanted == ".") return read_submission(wanted);
  const std::string database = database_path(arguments);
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

// The files of a submission can be looked at anywhere, as on a laptop that they were copied to.
std::vector<QueuedJob> jobs_if_any(const Submission& submission) {
  return has_slurm() ? jobs_of(submission, queued_jobs(&submission)) : std::vector<QueuedJob>{};
}

struct Totals {
  std::size_t planned = 0;  // by the shards that have started
  std::size_t stored = 0;
  std::size_t failed = 0;
  std::size_t finished = 0;
  std::vector<std::size_t> queued;
  std::vector<std::size_t> missing;
  std::vector<std::size_t> unreadable;
};

Totals add_up(const States& states) {
  Totals totals;
  for (const ShardState& state : states) {
    totals.planned += state.progress ? state.progress->planned : 0;
    totals.stored += state.progress ? state.progress->stored : 0;
    totals.failed += state.progress ? state.progress->failed : 0;
    totals.finished += state.stage == Stage::finished ? 1 : 0;
    if (state.job) totals.queued.push_back(state.shard);
    if (state.is_missing()) totals.missing.push_back(state.shard);
    if (state.stage == Stage::unreadable) totals.unreadable.push_back(state.shard);
  }
  return totals;
}

// The mark holds the number of trials that the shards had then.
bool is_merged(const Submission& submission, const Totals& totals) {
  return totals.queued.empty() &&
         read_file(submission.merged_mark()).value_or("") == fmt::format("{}\n", totals.stored);
}

bool awaits_merge(const std::vector<QueuedJob>& jobs) {
  return std::ranges::any_of(jobs, [](const QueuedJob& job) { return !job.shard; });
}

std::string shards_named(const std::vector<std::size_t>& shards) {
  return (shards.size() == 1 ? "shard " : "shards ") + as_ranges(shards);
}

Cell count(std::size_t number) { return static_cast<std::int64_t>(number); }

void advise(const Submission& submission, const Totals& totals) {
  std::fflush(stdout);
  if (!totals.missing.empty()) {
    tell(fmt::format("{} did not finish; `{} --resubmit` goes on with what is missing",
                     shards_named(totals.missing), jobs_hint(submission)));
  }
  if (!totals.unreadable.empty()) {
    tell(fmt::format("{} could not be read just now; remove the cause, and try again",
                     shards_named(totals.unreadable)));
  }
  if (totals.failed > 0) {
    tell(fmt::format("{} failed; `{} --retry-failed` repeats such trials",
                     plural(totals.failed, "trial"), jobs_hint(submission)));
  }
}

int list(const Arguments& arguments) {
  const std::vector<Submission> all = submissions_of(database_path(arguments));
  const std::vector<QueuedJob> queue =
      all.empty() || !has_slurm() ? std::vector<QueuedJob>{} : queued_jobs();
  TableWriter table(stdout, chosen_format(arguments),
                    {"campaign_id", "experiment", "submitted_at", "shards", "queued", "finished",
                     "missing", "stored", "failed", "merged"});
  for (const Submission& submission : all) {
    const Totals totals = add_up(shard_states(submission, jobs_of(submission, queue)));
    table.add({submission.id, submission.experiment, submission.submitted_at,
               count(submission.shards), count(totals.queued.size()), count(totals.finished),
               count(totals.missing.size()), count(totals.stored), count(totals.failed),
               is_merged(submission, totals) ? "yes" : "no"});
  }
  table.finish();
  return exit_ok;
}

int show_progress(const Submission& submission, Format format) {
  const std::vector<QueuedJob> jobs = jobs_if_any(submission);
  const States states = shard_states(submission, jobs);
  TableWriter table(stdout, format,
                    {"shard", "state", "stored", "planned", "failed", "job", "node", "note"});
  table.hide_empty_columns();
  for (const ShardState& state : states) {
    const ShardProgress progress = state.progress.value_or(ShardProgress{});
    const bool is_placed = state.job && state.job->state != "PENDING";
    table.add(
        {count(state.shard), state.name(), count(progress.stored),
         progress.job.empty() ? Cell() : count(progress.planned), count(progress.failed),
         or_null(state.job ? fmt::format("{}_{}", state.job->array, state.shard) : progress.job),
         or_null(is_placed ? state.job->place : progress.node),
         or_null(explain(submission, state))});
  }
  table.finish();
  const Totals totals = add_up(states);
  if (format == Format::table) {
    // A node with more CPUs than were asked for may have made more trials.
    const std::size_t planned = std::max(submission.trials, totals.planned);
    fmt::print("Campaign {} ({}): {} of {} finished; {}{} stored; {}\nScripts and logs are in {}\n",
               submission.id, printable(submission.experiment), totals.finished,
               plural(submission.shards, "shard"),
               submission.trials != 0 ? fmt::format("{} of ", totals.stored) : "",
               plural(submission.trials != 0 ? planned : totals.stored, "trial"),
               awaits_merge(jobs)              ? "the merge job is in the queue"
               : is_merged(submission, totals) ? "merged"
                                               : "not merged (--merge does that)",
               printable(submission.folder.string()));
  }
  advise(submission, totals);
  return exit_ok;
}

// Without repeats.
TextList ids_of(const std::vector<QueuedJob>& jobs, bool of_shards) {
  std::set<std::string> ids;
  for (const QueuedJob& job : jobs) {
    if (job.shard.has_value() == of_shards) ids.insert(job.array);
  }
  return {ids.begin(), ids.end()};
}

// The merge job is left to save what is done, unless it is all that is left.
int cancel(const Submission& submission) {
  const std::vector<QueuedJob> jobs = jobs_of(submission, queued_jobs(&submission));
  const TextList arrays = ids_of(jobs, true);
  cancel_jobs(arrays.empty() ? ids_of(jobs, false) : arrays);
  if (arrays.empty()) {
    fmt::print("{} of campaign {}\n", jobs.empty() ? "There is no job" : "Cancelled the merge job",
               submission.id);
  } else {
    fmt::print(
        "Cancelled {} of campaign {}{}\n",
        plural(
            std::ranges::count_if(jobs, [](const QueuedJob& job) { return job.shard.has_value(); }),
            "shard"),
        submission.id, awaits_merge(jobs) ? "; what they have stored will still be merged" : "");
  }
  return exit_ok;
}

// Just after a cancellation, shards are still saving and the merge is reading their databases.
std::vector<QueuedJob> settled_jobs(const Submission& submission) {
  const auto is_busy = [](const QueuedJob& job) {
    return job.state == "COMPLETING" || (!job.shard && job.state == "RUNNING");
  };
  for (const Stopwatch waiting; waiting.seconds() < settling_seconds;
       std::this_thread::sleep_for(std::chrono::seconds(1))) {
    std::vector<QueuedJob> jobs = jobs_of(submission, queued_jobs(&submission));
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
void set_aside(const Submission& submission, const ShardState& state) {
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
  tell(fmt::format("{}, so shard {} begins again", state.fault, state.shard));
}

void reopen(const Submission& submission, const ShardState& state, bool retries) {
  const auto file = [&](const char* kind) { return submission.shard_file(state.shard, kind); };
  for (const char* kind : {"done", "requeues"}) fs::remove(file(kind));
  if (state.stage != Stage::damaged && !retries) return;
  fs::remove(file("progress"));
  if (state.stage == Stage::damaged) return set_aside(submission, state);
  retire_failures(open_for_writing(file("db")), submission.id);
}

int resubmit(const Submission& submission, bool retries_failures) {
  require_unmoved(submission);
  const std::vector<QueuedJob> jobs = settled_jobs(submission);
  const States states = shard_states(submission, jobs);
  std::vector<std::size_t> shards;
  for (const ShardState& state : states) {
    if (state.stage == Stage::unreadable) {
      tell(fmt::format("shard {} is left as it is until it can be read: {}", state.shard,
                       state.fault));
      continue;
    }
    const bool retries = retries_failures && state.progress && state.progress->failed > 0;
    if (retries && state.job)
      tell(fmt::format("shard {} is in the queue; retry its failures later", state.shard));
    if (state.job || !(state.is_missing() || retries)) continue;
    require_own_merge(jobs);
    reopen(submission, state, retries);
    shards.push_back(state.shard);
  }
  const int status = add_up(states).unreadable.empty() ? exit_ok : exit_not_stored;
  TextList arrays = ids_of(jobs, true);
  if (shards.empty()) {
    if (status != exit_ok) return status;
    fmt::print("No shard of campaign {} is missing\n", submission.id);
    if (awaits_merge(jobs) || is_merged(submission, add_up(states))) return exit_ok;
  } else {
    fs::remove(submission.merged_mark());
    arrays.push_back(submit_shards(submission, shards));
    fmt::print("Campaign {}: {} again, as the job array {}\n", submission.id, shards_named(shards),
               arrays.back());
    cancel_jobs(ids_of(jobs, false));  // it would not wait for the new array
  }
  return follow_with_merge(submission, arrays) ? status : exit_not_stored;
}

int merge_shards(const Submission& submission, const std::string& target_path) {
  // The merge job follows the shards, and its node may have no way to ask Slurm.
  const char* own_name = std::getenv("SLURM_JOB_NAME");
  const bool is_merge_job = own_name != nullptr && own_name == submission.merge_job_name();
  const States states =
      shard_states(submission, is_merge_job ? std::vector<QueuedJob>{} : jobs_if_any(submission));
  const Connection target = open_for_writing(target_path);
  std::size_t added = 0;
  for (const ShardState& state : states) {
    const std::string source = submission.shard_file(state.shard, "db");
    if (!state.fault.empty()) {
      tell(fmt::format("shard {} is left out: {}", state.shard, state.fault));
    } else if (!state.job && database_exists(source)) {
      added += merge(open_for_reading(source), target).trials;
    }
  }
  const Totals totals = add_up(states);
  if (totals.queued.empty() && totals.unreadable.empty())
    OutputFile(submission.merged_mark()).write(fmt::format("{}\n", totals.stored));
  fmt::print("Added {}; campaign {} has {} in {}\n", plural(added, "trial"), submission.id,
             plural(tally(target, submission.id).trials, "trial"), printable(target_path));
  advise(submission, totals);
  if (!totals.queued.empty()) tell("left out while in the queue: " + shards_named(totals.queued));
  if (const TextList models = mixed_models(target, submission.id); !models.empty()) {
    tell(
        fmt::format("warning: the jobs ran on different models ({}), which are ranked apart; to "
                    "compare all trials, name one model in gres or constraint",
                    join(models, ", ")));
  }
  return totals.finished < submission.shards ? exit_not_stored
         : totals.failed > 0                 ? exit_failed
                                             : exit_ok;
}

int jobs(const Arguments& arguments) {
  const bool resubmits = arguments.has("resubmit") || arguments.has("retry-failed");
  const std::initializer_list<bool> actions{arguments.has("list"), arguments.has("cancel"),
                                            arguments.has("merge"), resubmits};
  if (std::ranges::count(actions, true) > 1) {
    throw UsageError("give only one of --list, --cancel, --resubmit and --merge");
  }
  if (arguments.has("list")) return list(arguments);
  const Submission submission = find_submission(arguments);
  if (arguments.has("cancel")) return cancel(submission);
  if (resubmits) return resubmit(submission, arguments.has("retry-failed"));
  if (!arguments.has("merge")) return show_progress(submission, chosen_format(arguments));
  // Found by its id, it lies beside the database; the two may have been moved together.
  const bool is_by_folder =
      !arguments.operands.empty() && !submission.id.starts_with(arguments.operands[0]);
  return merge_shards(submission, is_by_folder && !arguments.has("db") ? submission.database
                                                                       : database_path(arguments));
}

}  // namespace

Command jobs_command() {
  return {
      .name = "jobs",
      .operands = "[CAMPAIGN]",
      .summary =
          "Follow a submitted campaign, cancel it, or resubmit what is missing.\nGive the start "
          "of its id, or its folder; the default is the latest.",
      .examples = R"(ksweep jobs
ksweep jobs --list
ksweep jobs 3fa85f64 --cancel
ksweep jobs 3fa85f64 --resubmit)",
      .options = {{"list,l", nullptr, "list the submissions for this database"},
                  {"cancel", nullptr, "stop the shards; what they have stored is kept"},
                  {"resubmit", nullptr, "submit the shards that did not finish, and a merge job"},
                  {"retry-failed", nullptr, "the same, and repeat the failed trials"},
                  {"merge", nullptr, "merge here and now the shards that are not in the queue"},
                  format_option},
      .most_operands = 1,
      .run = jobs};
}

}  // namespace ksweep
