#include <fmt/core.h>

#include "cli/common.hpp"
#include "cli/job_advice.hpp"
#include "cluster/jobs.hpp"
#include "report/screen.hpp"
#include "report/trial_cells.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

std::string shards_named(const std::vector<std::size_t>& shards) {
  return (shards.size() == 1 ? "shard " : "shards ") + as_ranges(shards);
}

Cell count(std::size_t number) { return static_cast<std::int64_t>(number); }

void advise(const Submission& submission, const ShardTotals& totals) {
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

int list_submissions(const Arguments& arguments) {
  const std::vector<Submission> all = submissions_of(database_path(arguments));
  const std::vector<QueuedJob> queue = has_slurm() ? queued_jobs(all) : std::vector<QueuedJob>{};
  TableWriter table(stdout, chosen_format(arguments),
                    {"campaign_id", "experiment", "submitted_at", "shards", "queued", "finished",
                     "missing", "stored", "failed", "merged"});
  table.fit({.optional = {"experiment", "stored", "shards", "submitted_at"}});
  for (const Submission& submission : all) {
    const ShardTotals totals = add_up(shard_states(submission, jobs_of(submission, queue)));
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
  const std::vector<ShardState> states = shard_states(submission, jobs);
  TableWriter table(stdout, format,
                    {"shard", "state", "stored", "planned", "failed", "job", "node", "note"});
  table.hide_empty_columns();
  table.fit({.note = "note"});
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
  const ShardTotals totals = add_up(states);
  if (format == Format::table) {
    // A node with more CPUs than were asked for may have made more trials.
    const std::size_t planned = std::max(submission.trials, totals.planned);
    const std::string summary =
        fmt::format("Campaign {} ({}): {} of {} finished; {}{} stored; {}", submission.id,
                    submission.experiment, totals.finished, plural(submission.shards, "shard"),
                    submission.trials != 0 ? fmt::format("{} of ", totals.stored) : "",
                    plural(submission.trials != 0 ? planned : totals.stored, "trial"),
                    awaits_merge(jobs)              ? "the merge job is in the queue"
                    : is_merged(submission, totals) ? "merged"
                                                    : "not merged (--merge does that)");
    print_wrapped(stdout, summary);
    print_wrapped(stdout, "Scripts and logs are in " + submission.folder.string());
  }
  advise(submission, totals);
  return exit_ok;
}

int cancel_and_report(const Submission& submission) {
  const std::vector<QueuedJob> jobs = cancel(submission);
  const std::size_t shards =
      std::ranges::count_if(jobs, [](const QueuedJob& job) { return job.shard.has_value(); });
  if (shards == 0) {
    fmt::print("{} of campaign {}\n", jobs.empty() ? "There is no job" : "Cancelled the merge job",
               submission.id);
  } else {
    fmt::print("Cancelled {} of campaign {}{}\n", plural(shards, "shard"), submission.id,
               awaits_merge(jobs) ? "; what they have stored will still be merged" : "");
  }
  return exit_ok;
}

int resubmit_and_report(const Submission& submission, bool retries_failures) {
  const Resubmission done = resubmit(submission, retries_failures, tell);
  if (!done.shards.empty()) {
    fmt::print("Campaign {}: {} again, as {}\n", submission.id, shards_named(done.shards),
               arrays_named(done.new_arrays));
    cancel_jobs(submission, done.stale_merges);
  } else if (!done.has_unreadable_shards) {
    fmt::print("No shard of campaign {} is missing\n", submission.id);
  }
  if (done.needs_merge && !follow_with_merge(submission, done.arrays)) return exit_not_stored;
  return done.has_unreadable_shards ? exit_not_stored : exit_ok;
}

int merge_and_report(const Submission& submission, const std::string& target_path) {
  const auto [added, trials, totals, models, has_conflicts] =
      merge_shards(submission, target_path, tell);
  fmt::print("Added {}; campaign {} has {} in {}\n", plural(added, "trial"), submission.id,
             plural(trials, "trial"), printable(target_path));
  advise(submission, totals);
  if (!totals.queued.empty()) tell("left out while in the queue: " + shards_named(totals.queued));
  if (!models.empty()) {
    tell(
        fmt::format("warning: the jobs ran on different models ({}), which are ranked apart; to "
                    "compare all trials, name one model in gres or constraint",
                    join(models, ", ")));
  }
  return totals.finished < submission.shards  ? exit_not_stored
         : totals.failed > 0 || has_conflicts ? exit_failed
                                              : exit_ok;
}

int jobs(const Arguments& arguments) {
  const bool resubmits = arguments.has("resubmit") || arguments.has("retry-failed");
  const std::initializer_list<bool> actions{arguments.has("list"), arguments.has("cancel"),
                                            arguments.has("merge"), resubmits};
  if (std::ranges::count(actions, true) > 1) {
    throw UsageError("give only one of --list, --cancel, --resubmit and --merge");
  }
  if (arguments.has("list")) return list_submissions(arguments);
  const Submission submission = find_submission(
      arguments.operands.empty() ? "" : arguments.operands[0], database_path(arguments));
  if (arguments.has("cancel")) return cancel_and_report(submission);
  if (resubmits) return resubmit_and_report(submission, arguments.has("retry-failed"));
  if (!arguments.has("merge")) return show_progress(submission, chosen_format(arguments));
  // Found by its id, it lies beside the database; the two may have been moved together.
  const bool is_by_folder =
      !arguments.operands.empty() && !submission.id.starts_with(arguments.operands[0]);
  return merge_and_report(submission, is_by_folder && !arguments.has("db")
                                          ? submission.database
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
