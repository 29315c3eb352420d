#include "cli/execution.hpp"

#include <fmt/core.h>

#include <future>

#include "cli/common.hpp"
#include "cli/dry_run.hpp"
#include "cli/progress_display.hpp"
#include "cli/shard_job.hpp"
#include "cluster/slurm.hpp"
#include "core/json.hpp"
#include "plan/axes.hpp"
#include "plan/identity.hpp"
#include "plan/overrides.hpp"
#include "plan/planner.hpp"
#include "report/ranking_text.hpp"
#include "runner/discovery.hpp"
#include "runner/interrupts.hpp"
#include "runner/launcher.hpp"
#include "runner/provenance.hpp"
#include "store/database.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {

std::string tags_json(const Arguments& arguments) {
  Values tags;
  for (const std::string& tag : arguments.all("tag")) {
    const auto [name, value] = name_and_value("tag", tag);
    if (!tags.emplace(name, value).second) {
      throw UsageError(fmt::format("the tag '{}' is given twice; keep one", name));
    }
  }
  return to_json(tags);
}

Overrides read_overrides(const Arguments& arguments) {
  Overrides overrides{.kernels = arguments.all("kernel"),
                      .variants = arguments.all("variant"),
                      .devices = arguments.all("device"),
                      .blocks = arguments.all("block"),
                      .grids = arguments.all("grid"),
                      .threads = arguments.all("threads"),
                      .ranks = arguments.all("ranks")};
  for (const std::string& setting : arguments.all("set")) {
    const auto [name, values] = name_and_value("set", setting);
    overrides.params[name].push_back(values);
  }
  for (const std::string& setting : arguments.all("set-literal")) {
    const auto [name, text] = name_and_value("set-literal", setting);
    overrides.literal_params[name].push_back(text);
  }
  const auto copy = [&](Values& table, const char* key, const char* option) {
    if (const std::optional<std::string> value = arguments.one(option)) table[key] = *value;
  };
  for (const char* key : {"samples", "precision", "timeout", "cache", "timer", "warmup", "seed"}) {
    copy(overrides.measure, key, key);
  }
  if (arguments.has("energy")) overrides.measure["energy"] = true;
  copy(overrides.search, "strategy", "strategy");
  copy(overrides.search, "trials", "budget-trials");
  copy(overrides.search, "time", "budget-time");
  copy(overrides.search, "prune", "prune");
  return overrides;
}

namespace {

constexpr std::size_t default_top = 40;

class Execution {
 public:
  Execution(Experiment experiment, const Overrides& overrides, const Arguments& arguments)
      : arguments_(arguments),
        experiment_(std::move(experiment)),
        shard_(parse_shard(arguments.one("shard").value_or("0/1"))),
        top_(count_option(arguments, "top", default_top)),
        path_(database_path(arguments)),
        campaign_{.experiment = experiment_.name,
                  .fingerprint = fingerprint(experiment_, overrides),
                  .tags_json = tags_json(arguments),
                  .shards = shard_.count} {
    if (arguments.has("format") && !arguments.has("dry-run")) {
      throw UsageError("--format goes with --dry-run; for results use `ksweep export` or `query`");
    }
    // The driver takes longer to start than the plugins take to be described.
    const bool expects_gpus = overrides.devices.empty()
                                  ? experiment_.sweeps.empty() || may_use_gpus(experiment_)
                                  : overrides.devices != TextList{"cpu"};
    std::future<Survey> surveying = std::async(std::launch::async, survey_machine, expects_gpus);
    Scout scout;
    catalog_ = load_catalog(arguments, scout);
    for (const std::string& note : apply_overrides(overrides, catalog_, experiment_)) tell(note);
    survey_ = surveying.get();
    keep_to_allocation(survey_.machine);
    if (const auto folder = arguments.one("submission")) {
      job_.emplace(*folder, shard_).adopt(experiment_, survey_.machine);
    }
    plan_ = make_plan(experiment_, catalog_, survey_.machine, shard_);
    if (job_) job_->adopt(plan_);
    scout.check_problems(plan_, experiment_);
    for (const std::string& note : plan_.notes) tell(note);
    invocation_ = describe_invocation(experiment_, survey_.machine);
    if (job_) job_->adopt(invocation_);
  }

  int dry_run() {
    const Format format = chosen_format(arguments_);
    if (database_exists(path_) && resumes()) choose_campaign(open_for_reading(path_));
    const std::size_t count = make_schedule(plan_, experiment_, done()).to_run;
    print_plan(plan_, done(), format);
    tell(fmt::format("{}{} would run", plural(count, "trial"),
                     experiment_.search.has_budget() ? " of these, at most," : ""));
    return exit_ok;
  }

  int run() {
    if (std::ranges::any_of(plan_.trials, [](const Trial& trial) { return trial.ranks > 1; })) {
      find_launcher();
    }
    const Connection database = open_for_writing(path_);
    choose_campaign(database);
    Schedule schedule = make_schedule(plan_, experiment_, done());
    invocation_.shard = shard_.index;
    invocation_.planned = schedule.to_run;
    invocation_.version = version_and_build();
    invocation_.command = arguments_.whole_line;
    Recorder recorder(database, campaign_, invocation_);
    if (resumes()) retire_stale_trials(recorder);
    announce(schedule);
    if (job_) job_->begin(schedule, kept_failures());

    const Progress progress = measure(schedule, recorder);
    const bool failed = progress.failed > 0 || kept_failures() > 0;
    const int status = caught_signal() != 0 ? 128 + caught_signal()
                       : failed             ? exit_failed
                                            : exit_ok;
    recorder.finish(status);
    if (job_) job_->end(progress, caught_signal() != 0 && progress.stored < progress.total);
    try {
      conclude(database, progress);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::broken_pipe) throw;  // as with `| head`, which loses nothing
    }
    return status;
  }

 private:
  bool resumes() const { return arguments_.has("resume") || arguments_.has("retry-failed"); }

  // A campaign whose tags were not given is taken up only if none of its trials would be replaced,
  // or a baseline could silently come to hold new code.
  std::optional<std::string> campaign_to_go_on_with(const Connection& database) const {
    const auto found = resumes()
                           ? campaign_to_resume(database, campaign_, invocation_.experiment_path)
                           : std::nullopt;
    if (!found || found->tags_json == campaign_.tags_json)
      return found ? std::optional(found->id) : std::nullopt;
    auto unused = stored_trials(database, found->id);
    for (const Trial& trial : plan_.trials) unused.erase(resume_key(trial, experiment_.measure));
    if (unused.empty()) return found->id;
    tell(
        fmt::format("campaign {} has the tags {} and trials that no longer apply, so a new one "
                    "begins; give its tags to go on with it",
                    found->id, found->tags_json));
    return std::nullopt;
  }

  // A budget or an interrupt may leave them unrepeated, and they must not be ranked with new ones.
  void retire_stale_trials(Recorder& recorder) const {
    for (const PluginInfo& plugin : catalog_) recorder.retire_other_builds(plugin);
    std::vector<std::pair<std::string, std::string>> compiled;
    for (const Trial& trial : plan_.trials) {
      if (trial.configuration->problem->files_hash.empty()) continue;
      compiled.emplace_back(slot_of(trial), resume_key(trial, experiment_.measure));
    }
    recorder.retire_other_code(compiled);
  }

  void choose_campaign(const Connection& database) {
    if (job_) {
      campaign_.id = job_->campaign_id();
    } else if (const std::optional<std::string> name = arguments_.one("campaign")) {
      campaign_.id = named_campaign_id(campaign_, *name);
    } else if (const std::optional<std::string> earlier = campaign_to_go_on_with(database)) {
      campaign_.id = *earlier;
    } else if (shard_.count == 1) {
      campaign_.id = random_id();
    } else {
      // Running a shard again begins the next campaign.
      for (int repeat = 0; repeat == 0 || has_shard(database, campaign_.id, shard_.index);
           ++repeat) {
        campaign_.id = sharded_campaign_id(campaign_, invocation_.git_commit, repeat);
      }
    }
    if (resumes()) stored_ = stored_trials(database, campaign_.id);
    if (job_) job_->count_other_nodes(database, plan_, experiment_.measure, stored_);
  }

  DoneLookup done() const {
    return [this, retries = arguments_.has("retry-failed")](
               const Trial& trial) -> std::optional<StoredTrial> {
      if (stored_.empty()) return std::nullopt;
      const auto found = stored_.find(resume_key(trial, experiment_.measure));
      if (found == stored_.end() || (retries && is_failure(found->second.status)))
        return std::nullopt;
      return found->second;
    };
  }

  // A campaign that was killed and resumed ends with the status it would have had.
  std::size_t kept_failures() const {
    return std::ranges::count_if(plan_.trials, [lookup = done()](const Trial& trial) {
      const std::optional<StoredTrial> stored = lookup(trial);
      return stored && is_failure(stored->status);
    });
  }

  void announce(const Schedule& schedule) const {
    if (arguments_.has("quiet")) return;
    std::string line = fmt::format("campaign {} ({}): {} to run", campaign_.id, experiment_.name,
                                   plural(schedule.to_run, "trial"));
    if (shard_.count > 1) line += fmt::format(" in shard {}/{}", shard_.index, shard_.count);
    if (resumes()) line += fmt::format(", {} already done", schedule.already_done);
    if (stored_.size() > schedule.already_done && shard_.count == 1) {
      line += fmt::format("; {} cannot be reused",
                          plural(stored_.size() - schedule.already_done, "stored trial"));
    }
    tell(line);
  }

  Progress measure(Schedule& schedule, Recorder& recorder) {
    ProgressDisplay display(arguments_.has("quiet"), experiment_.search.seconds);
    return run_campaign(
        schedule, experiment_, recorder, std::move(survey_.worker),
        {std::bind_front(&ProgressDisplay::show_stored, &display), [&](const Progress& progress) {
           display.show_progress(progress);
           if (job_) job_->update(progress);
         }});
  }

  void conclude(const Connection& database, const Progress& progress) const {
    const std::vector<Ranking> rankings =
        rank(campaign_results(database, campaign_.id), experiment_.measure.precision);
    print_rankings(stdout, rankings, top_);
    fmt::print("{}. Campaign {} in {}\n", count_statuses(rankings), campaign_.id, printable(path_));
    std::fflush(stdout);
    if (job_) return;  // `ksweep jobs` gives the advice that fits
    if (progress.stored < progress.total) {
      tell(fmt::format("{} with {} not run; add --resume to go on",
                       caught_signal() != 0 ? "interrupted" : "the time budget ended",
                       plural(progress.total - progress.stored, "trial")));
    }
    if (const std::size_t kept = kept_failures(); kept > 0) {
      tell(fmt::format("{} failed earlier; --retry-failed repeats such trials",
                       plural(kept, "trial")));
    }
  }

  const Arguments& arguments_;
  Experiment experiment_;
  Shard shard_;
  std::size_t top_;
  std::string path_;
  CampaignRecord campaign_;
  Catalog catalog_;
  Survey survey_;
  Plan plan_;
  InvocationRecord invocation_;
  std::optional<ShardJob> job_;
  std::unordered_map<std::string, StoredTrial> stored_;
};

}  // namespace

std::vector<Option> with_execution_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"tag", "NAME=VALUE", "label the campaign", true},
                  {"dry-run", nullptr, "check everything and list the trials, but run none"},
                  {"format", "FORMAT", "of that list: table, csv, json or markdown"},
                  {"top", "N", "rows for each problem in the closing table (40; 0 for all)"},
                  {"quiet,q", nullptr, "show no progress, only failures and the table"}});
  return options;
}

int execute(Experiment experiment, const Arguments& arguments) {
  Execution execution(std::move(experiment), read_overrides(arguments), arguments);
  return arguments.has("dry-run") ? execution.dry_run() : execution.run();
}

}  // namespace ksweep
