#include "cli/execution.hpp"

#include <fmt/core.h>

#include "campaign/answers.hpp"
#include "campaign/campaign.hpp"
#include "cli/common.hpp"
#include "cli/dry_run.hpp"
#include "cli/progress_display.hpp"
#include "cluster/preemption.hpp"
#include "cluster/shard_job.hpp"
#include "cluster/slurm.hpp"
#include "core/json.hpp"
#include "inspect/sanitizer.hpp"
#include "report/ranking_text.hpp"
#include "report/screen.hpp"
#include "runner/interrupts.hpp"
#include "support/atomic_file.hpp"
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
                      .ranks = arguments.all("ranks"),
                      .tuned = arguments.all("tune")};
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
  for (const char* key :
       {"samples", "precision", "timeout", "cache", "timer", "warmup", "seed", "reuse"}) {
    copy(overrides.measure, key, key);
  }
  if (arguments.has("energy")) overrides.measure["energy"] = true;
  copy(overrides.search, "strategy", "strategy");
  copy(overrides.search, "trials", "budget-trials");
  copy(overrides.search, "time", "budget-time");
  copy(overrides.search, "prune", "prune");
  return overrides;
}

std::optional<SaveSettings> read_save_settings(const Arguments& arguments) {
  if (!arguments.has("save")) {
    if (arguments.has("save-limit")) throw UsageError("--save-limit goes with --save DIR");
    return std::nullopt;
  }
  SaveSettings settings{*arguments.one("save")};
  settings.limit = count_option(arguments, "save-limit", settings.limit);
  return settings;
}

namespace {

constexpr std::size_t default_top = 40;

CampaignRequest read_request(Experiment experiment, const Arguments& arguments) {
  if (arguments.has("format") && !arguments.has("dry-run")) {
    throw UsageError("--format goes with --dry-run; for results use `ksweep export` or `query`");
  }
  if (arguments.has("arch") && !arguments.has("dry-run")) {
    throw UsageError("--arch goes with --dry-run; a run compiles for the GPU at hand");
  }
  return {.experiment = std::move(experiment),
          .overrides = read_overrides(arguments),
          .database = database_path(arguments),
          .plugin_folders = arguments.all("plugin-dir"),
          .tags_json = tags_json(arguments),
          .shard = parse_shard(arguments.one("shard").value_or("0/1")),
          .name = arguments.one("campaign"),
          .resumes = arguments.has("resume") || arguments.has("retry-failed"),
          .retries_failures = arguments.has("retry-failed"),
          .is_preview = arguments.has("dry-run"),
          .needs_gpu_trials = arguments.has("arch"),
          .version = version_and_build(),
          .command = arguments.whole_line,
          .limit_machine = keep_to_allocation};
}

void announce(const CampaignRequest& request, const CampaignStart& start) {
  std::string line = fmt::format("campaign {} ({}): {} to run", start.id, request.experiment.name,
                                 plural(start.to_run, "trial"));
  if (request.shard.count > 1)
    line += fmt::format(" in shard {}/{}", request.shard.index, request.shard.count);
  if (request.resumes) line += fmt::format(", {} already done", start.already_done);
  if (start.not_reusable > 0)
    line += fmt::format("; {} cannot be reused", plural(start.not_reusable, "stored trial"));
  tell(line);
}

void measure(Campaign& campaign, Terminal& terminal, bool is_quiet) {
  ProgressDisplay display(terminal, is_quiet, campaign.experiment().search.seconds);
  campaign.measure({std::bind_front(&ProgressDisplay::show_stored, &display),
                    std::bind_front(&ProgressDisplay::show_progress, &display)});
}

void print_results(const Campaign& campaign, const std::string& id, std::size_t top) {
  const std::vector<Ranking> rankings =
      rank(campaign_results(campaign.database(), id), campaign.experiment().measure.precision);
  print_rankings(stdout, rankings, top);
  print_wrapped(stdout, fmt::format("{}. Campaign {} in {}", count_statuses(rankings), id,
                                    campaign.database().path()));
  std::fflush(stdout);
}

void tell_saved(const SavedAnswers& answers, const std::string& folder) {
  std::string line = fmt::format("saved {} in {}", plural(answers.saved, "answer"), folder);
  if (answers.replaced > 0)
    line += fmt::format(", {} in place of an earlier one", answers.replaced);
  if (answers.missing > 0)
    line += fmt::format("; {} missing, which --resume tries again", answers.missing);
  if (answers.saved + answers.missing == 0) line += ", since no trial was ok";
  tell(line);
}

void advise(const CampaignSummary& summary) {
  if (summary.not_run > 0) {
    tell(fmt::format("{} with {} not run; add --resume to go on",
                     summary.is_interrupted ? "interrupted" : "the time budget ended",
                     plural(summary.not_run, "trial")));
  }
  if (summary.failed_earlier > 0) {
    tell(fmt::format("{} failed earlier; --retry-failed repeats such trials",
                     plural(summary.failed_earlier, "trial")));
  }
}

}  // namespace

std::vector<Option> with_execution_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"tag", "NAME=VALUE", "label the campaign", true},
                  {"sanitize", nullptr, "rerun the GPU winners under memcheck and racecheck"},
                  {"save", "DIR", "write each problem's verified answer there, as .npy or .csv"},
                  {"save-limit", "N", "with it, list at most this many cliques or matches (1e6)"},
                  {"dry-run", nullptr, "check everything and list the trials, but run none"},
                  {"format", "FORMAT", "of that list: table, csv, json or markdown"},
                  {"arch", "ARCH", "with it, also compile .cu files for a GPU such as sm_90"},
                  {"top", "N", "rows for each problem in the closing table (40; 0 for all)"},
                  {"summary", "FILE", "write the campaign's id and its database there, as JSON"},
                  {"quiet,q", nullptr, "show no progress, only failures and the table"}});
  return options;
}

int execute(Experiment experiment, const Arguments& arguments) {
  CampaignRequest request = read_request(std::move(experiment), arguments);
  const std::size_t top = count_option(arguments, "top", default_top);
  const std::optional<SaveSettings> saving = read_save_settings(arguments);
  std::optional<ShardJob> job;
  if (const auto folder = arguments.one("submission"))
    request.job = &job.emplace(*folder, request.shard, tell);
  watch_job_with(is_slurm_job_ending);
  Terminal terminal(!arguments.has("quiet"));
  Campaign campaign(request, tell);
  if (arguments.has("sanitize")) require_sanitizer(campaign.plan());
  if (arguments.has("dry-run"))
    return dry_run(campaign, chosen_format(arguments), arguments.one("arch"));

  if (saving) require_answer_folder(saving->folder);
  const CampaignStart start = campaign.begin();
  if (const auto file = arguments.one("summary")) {
    write_file(*file, to_json(Values{{"campaign_id", start.id},
                                     {"database", campaign.database().path()}}) +
                          "\n");
  }
  if (!arguments.has("quiet")) announce(request, start);
  measure(campaign, terminal, arguments.has("quiet"));
  const Sanitized sanitized =
      arguments.has("sanitize")
          ? sanitize_winners(campaign.database(), start.id, request.plugin_folders, tell)
          : Sanitized{};
  const SavedAnswers answers = saving ? save_answers(campaign.database(), start.id, campaign.plan(),
                                                     campaign.experiment(), *saving, tell)
                                      : SavedAnswers{};
  const CampaignSummary summary =
      campaign.finish(sanitized.failed, sanitized.unchecked + answers.missing);
  try {
    print_results(campaign, start.id, top);
    if (saving) tell_saved(answers, saving->folder);
    if (!job) advise(summary);  // for a job, `ksweep jobs` gives the advice that fits
    if (sanitized.unchecked > 0) {
      tell(fmt::format("compute-sanitizer gave no verdict on {}",
                       plural(sanitized.unchecked, "winner")));
    }
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;  // as with `| head`, which loses nothing
  }
  return summary.exit_status;
}

}  // namespace ksweep
