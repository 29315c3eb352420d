#include <fmt/core.h>

#include <set>
#include "cli/common.hpp"
#include "cli/execution.hpp"
#include "cli/job_advice.hpp"
#include "cluster/submitter.hpp"
#include "runner/worker_process.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Those of `run` that say what to measure.
std::vector<Option> forwarded_options() {
  static const std::set<std::string> others{"resume",     "retry-failed", "shard",   "campaign",
                                            "format",     "dry-run",      "quiet,q", "top",
                                            "submission", "summary",      "arch"};
  std::vector<Option> options = run_command().options;
  std::erase_if(options, [](const Option& option) { return others.contains(option.name); });
  return options;
}

std::vector<TextList> forwarded_rows(const Arguments& arguments) {
  tags_json(arguments);
  std::vector<Option> options = forwarded_options();
  options.push_back({"plugin-dir", "DIR"});
  std::vector<TextList> rows;
  for (const Option& option : options) {
    const std::string flag = fmt::format("--{}", option.name);
    for (const std::string& value : arguments.all(option.name)) {
      rows.push_back(option.value == nullptr  ? TextList{flag}
                     : value.starts_with('-') ? TextList{fmt::format("{}={}", flag, value)}
                                              : TextList{flag, value});
    }
  }
  return rows;
}

SubmitRequest read_submit_request(const Arguments& arguments) {
  return {.site_file = *arguments.one("site"),
          .experiment_file = arguments.operands[0],
          .overrides = read_overrides(arguments),
          .database = database_path(arguments),
          .plugin_folders = arguments.all("plugin-dir"),
          .answer_folder = arguments.one("save"),
          .shards = arguments.has("shards") ? std::optional(count_option(arguments, "shards", 1))
                                            : std::nullopt,
          .run_options = forwarded_rows(arguments),
          .is_built_with_cuda = !built_architectures().front().empty(),
          .is_dry_run = arguments.has("dry-run")};
}

std::string extent_of(const PreparedSubmission& prepared) {
  const Submission& submission = prepared.submission;
  std::string shards = plural(submission.shards, "shard");
  if (submission.trials == 0) return shards;
  return fmt::format("{}{} in {}", prepared.has_budget ? "at most " : "",
                     plural(submission.trials, "trial"), shards);
}

int submit(const Arguments& arguments) {
  if (!arguments.has("site")) {
    throw UsageError(
        fmt::format("name the cluster's profile with --site; there are two to copy in {}",
                    (program_directory().parent_path() / "share/ksweep/cluster").string()));
  }
  const std::optional<SaveSettings> saving = read_save_settings(arguments);
  const PreparedSubmission prepared = prepare_submission(read_submit_request(arguments), tell);
  const Submission& submission = prepared.submission;
  if (arguments.has("dry-run")) {
    fmt::print("{}", submission_script(submission, prepared.layout));
    tell(fmt::format("{} would be submitted; nothing was written", extent_of(prepared)));
    return exit_ok;
  }
  if (saving) require_answer_folder(saving->folder);
  const TextList arrays = write_and_submit(prepared, tell);
  fmt::print("Campaign {} ({}): {}, as {}\n", submission.id, printable(submission.experiment),
             extent_of(prepared), arrays_named(arrays));
  const bool will_merge = follow_with_merge(submission, arrays);
  fmt::print("Scripts and logs are in {}\nSee how it goes with: {}\n",
             printable(submission.folder.string()), printable(jobs_hint(submission)));
  return will_merge ? exit_ok : exit_not_stored;
}

}  // namespace

Command submit_command() {
  std::vector<Option> options{
      {"site", "SITE.toml", "the cluster's profile: partition, gres, time, modules, container..."},
      {"shards", "N", "split the matrix into this many jobs (else the profile's shards, else 1)"},
      {"dry-run", nullptr,
       "print the scripts and the sbatch commands, as a script; submit nothing"}};
  for (const Option& option : forwarded_options()) options.push_back(option);
  return {
      .name = "submit",
      .operands = "FILE --site SITE.toml",
      .summary =
          "Run an experiment on a Slurm cluster.\nThe file is checked here, which needs no GPU, "
          "and frozen. It runs as an array of shards and a merge job, which `ksweep jobs` follows.",
      .examples = R"(ksweep submit experiments/block-shapes.toml --site site.toml --shards 8
ksweep submit big.toml --site site.toml --set graph=kron:22 --tag note=baseline
ksweep submit big.toml --site site.toml --shards 4 --dry-run > submit.sh)",
      .options = std::move(options),
      .least_operands = 1,
      .most_operands = 1,
      .run = submit};
}

}  // namespace ksweep
