#include "campaign/campaign.hpp"

#include <fmt/core.h>
#include <future>
#include <ranges>
#include "campaign/choice.hpp"
#include "campaign/provenance.hpp"
#include "core/stopwatch.hpp"
#include "plan/axes.hpp"
#include "plan/devices.hpp"
#include "plan/identity.hpp"
#include "plan/planner.hpp"
#include "runner/interrupts.hpp"
#include "runner/launcher.hpp"
#include "store/database.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_picks_shown = 1000;
constexpr std::size_t most_earlier_trials = 20'000;

void show_first_picks(Schedule& schedule, const std::function<void(const Point&)>& show) {
  std::size_t shown = 0;
  for (Job& job : schedule.lanes | std::views::join) {
    for (Search& search : job.searches) {
      for (const Trial* trial : search.ask()) {
        if (shown++ == most_picks_shown) return;
        show(trial->point);
      }
    }
  }
}

}  // namespace

Campaign::Campaign(CampaignRequest request, Notify notify)
    : request_(std::move(request)),
      notify_(std::move(notify)),
      campaign_{.experiment = experiment_.name,
                .fingerprint = fingerprint(experiment_, request_.overrides),
                .tags_json = request_.tags_json,
                .shards = request_.shard.count} {
  const Overrides& overrides = request_.overrides;
  const BatchJob* const job = request_.job;
  // The driver takes longer to start than the plugins take to be described.
  const bool expects_gpus = overrides.devices.empty()
                                ? experiment_.sweeps.empty() || may_use_gpus(experiment_)
                                : overrides.devices != TextList{"cpu"};
  std::future<Survey> surveying = std::async(std::launch::async, survey_machine, expects_gpus);
  PluginInspector inspector;
  catalog_ = inspector.find_plugins(experiment_, request_.plugin_folders, notify_);
  for (const std::string& note : apply_overrides(overrides, catalog_, experiment_)) notify_(note);
  survey_ = surveying.get();
  if (request_.limit_machine) request_.limit_machine(survey_.machine);
  if (job != nullptr) job->restore(experiment_, survey_.machine);
  inspector.settle_params(experiment_, catalog_);
  plan_ = plan_trials();
  inspector.check_problems(plan_, experiment_);
  inspector.pass_on_python_worker(survey_.worker);
  plan_.maker->check_later_problems_with(
      [this](Problem& problem) { late_inspector_.check(problem, experiment_); });
  if (job != nullptr) job->check_inputs(plan_);
  for (const std::string& note : plan_.notes) notify_(note);
  invocation_ = describe_invocation(experiment_, survey_.machine);
  invocation_.split = plan_.split;
  if (job != nullptr) job->restore(invocation_);
}

Plan Campaign::plan_trials() {
  Machine& machine = survey_.machine;
  const auto plan = [&] { return make_plan(experiment_, catalog_, machine, request_.shard); };
  if (!request_.is_preview || !machine.gpus.empty()) return plan();
  try {
    if (!request_.needs_gpu_trials) return plan();
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): any other fault is met again below
  }
  machine.gpus = promised_gpus(1);
  Plan for_gpu = plan();
  notify_("there is no GPU here, so these are the trials of a machine with one");
  return for_gpu;
}

std::size_t Campaign::preview(const std::function<void(const Point&)>& show) {
  std::optional<Connection> database;
  const bool learns =
      !plan_.is_listed && experiment_.search.chosen_strategy() == Strategy::adaptive;
  if (database_exists(request_.database) && (request_.resumes || learns)) {
    database = open_for_reading(request_.database);
    if (request_.resumes) choose_id(*database);
  }
  schedule(database ? &*database : nullptr);
  std::unordered_set<Key> finished;
  for (const HeldTrial& held : held_) {
    if (held.done) finished.insert(held.trial->point.key);
  }
  for (const Point& point : plan_.points) {
    if (!finished.contains(point.key)) show(point);
  }
  if (!plan_.is_listed) show_first_picks(schedule_, show);
  return schedule_.to_run;
}

CampaignStart Campaign::begin() {
  if (std::ranges::any_of(plan_.placements,
                          [](const Placement& place) { return place.ranks > 1; })) {
    find_launcher();
  }
  database_ = std::make_unique<Connection>(open_for_writing(request_.database));
  choose_id(*database_);
  schedule(database_.get());
  invocation_.shard = request_.shard.index;
  invocation_.planned = schedule_.to_run;
  invocation_.version = request_.version;
  invocation_.command = request_.command;
  recorder_ = std::make_unique<Recorder>(*database_, campaign_, invocation_);
  if (request_.resumes) retire_stale_trials();
  if (request_.job != nullptr) request_.job->begin(schedule_, kept_failures());
  // In a database that shards share, the rest may be the others'.
  const std::size_t own = request_.shard.count == 1 ? stored_.size() : 0;
  return {campaign_.id, schedule_.to_run, schedule_.already_done,
          own - std::min(own, schedule_.already_done)};
}

void Campaign::measure(const ProgressListener& listener) {
  // After a kill, people copy the database without its log.
  constexpr double checkpoint_seconds = 0.5;
  checkpoint(*database_);
  Stopwatch since_checkpoint;
  std::size_t checkpointed = 0;
  const auto ticked = [&](const Progress& progress) {
    const bool is_due = checkpointed == 0 || since_checkpoint.seconds() > checkpoint_seconds;
    if (progress.stored > checkpointed && is_due) {
      if (checkpoint(*database_)) checkpointed = progress.stored;
      since_checkpoint = {};
    }
    listener.ticked(progress);
    if (request_.job != nullptr) request_.job->update(progress);
  };
  progress_ = run_schedule(schedule_, experiment_, *recorder_, std::move(survey_.worker),
                           {listener.stored, ticked});
  checkpoint(*database_);
}

CampaignSummary Campaign::finish(std::size_t failed_later, std::size_t unchecked) {
  progress_.failed += failed_later;
  // Otherwise a search has found fewer trials than the bound that it had.
  const bool has_ended_early = caught_signal() != 0 || experiment_.search.seconds > 0;
  CampaignSummary summary{.not_run = has_ended_early ? progress_.total - progress_.stored : 0,
                          .failed_earlier = kept_failures(),
                          .is_interrupted = caught_signal() != 0};
  const bool failed = progress_.failed > 0 || summary.failed_earlier > 0;
  summary.exit_status = failed ? exit_failed : exit_ok;
  if (unchecked > 0) summary.exit_status = exit_not_stored;
  if (summary.is_interrupted) summary.exit_status = 128 + caught_signal();
  recorder_->finish(summary.exit_status);
  checkpoint(*database_);
  const bool is_unfinished = (summary.is_interrupted && summary.not_run > 0) || unchecked > 0;
  if (request_.job != nullptr) request_.job->end(progress_, is_unfinished);
  return summary;
}

// A budget or an interrupt may leave them unrepeated, and they must not be ranked with new ones.
void Campaign::retire_stale_trials() {
  for (const PluginInfo& plugin : catalog_) recorder_->retire_other_builds(plugin);
  std::vector<std::pair<std::string, std::string>> compiled;
  for (const HeldTrial& held : held_) {
    if (held.trial->configuration->problem->files_hash.empty()) continue;
    const std::string key = resume_key(*held.trial, experiment_.measure);
    if (!stored_.contains(cut_short(key))) compiled.emplace_back(slot_of(*held.trial), key);
  }
  recorder_->retire_other_code(compiled);
}

void Campaign::choose_id(const Connection& database) {
  campaign_.id =
      choose_campaign(database, {request_, campaign_, invocation_, catalog_, plan_}, notify_);
  if (!request_.resumes) return;
  stored_ = stored_trials(database, campaign_.id);
  const std::vector<const Trial*> trials = trials_with_rows(database, campaign_.id, plan_);
  if (request_.job != nullptr)
    request_.job->count_other_nodes(database, trials, experiment_.measure, stored_);
  for (const Trial* trial : trials) held_.push_back({trial, done(*trial)});
}

std::optional<StoredTrial> Campaign::done(const Trial& trial) const {
  const auto found = stored_.find(resume_key(trial, experiment_.measure));
  if (found == stored_.end() || (request_.retries_failures && is_failure(found->second.status)))
    return std::nullopt;
  // A job tries only once more, or on a device that is always shared it would never finish.
  const bool gives_up = request_.job != nullptr && found->second.is_repeat;
  if (found->second.is_disturbed && !gives_up) return std::nullopt;
  return found->second;
}

void Campaign::schedule(const Connection* database) {
  auto experience = std::make_unique<Experience>();
  if (database != nullptr && experiment_.search.chosen_strategy() == Strategy::adaptive) {
    std::set<std::string> kernels;
    for (const SweepSpace& space : plan_.spaces) kernels.insert(space.kernel_name());
    for (const std::string& kernel : kernels) {
      experience->add(earlier_trials(*database, kernel, campaign_.id, most_earlier_trials));
    }
  }
  schedule_ = make_schedule(plan_, experiment_, held_, std::move(experience));
}

// A campaign that was killed and resumed ends with the status it would have had.
std::size_t Campaign::kept_failures() const {
  return std::ranges::count_if(
      held_, [](const HeldTrial& held) { return held.done && is_failure(held.done->status); });
}

}  // namespace ksweep
