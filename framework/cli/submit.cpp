#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "cli/common.hpp"
#include "cli/execution.hpp"
#include "cli/shard_states.hpp"
#include "cluster/container.hpp"
#include "cluster/job_scripts.hpp"
#include "cluster/rehearsal.hpp"
#include "core/numbers.hpp"
#include "plan/experiment_file.hpp"
#include "plan/planner.hpp"
#include "runner/discovery.hpp"
#include "runner/launcher.hpp"
#include "runner/provenance.hpp"
#include "store/database.hpp"
#include "store/output_file.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

// Those of `run` that say what to measure.
std::vector<Option> forwarded_options() {
  static const std::set<std::string> others{"resume",   "retry-failed", "shard",
                                            "campaign", "format",       "dry-run",
                                            "quiet,q",  "top",          "submission"};
  std::vector<Option> options = run_command().options;
  std::erase_if(options, [](const Option& option) { return others.contains(option.name); });
  return options;
}

std::string with_line_break(const std::string& text) {
  return text.ends_with('\n') ? text : text + '\n';
}

class Submitter {
 public:
  explicit Submitter(const Arguments& arguments)
      : arguments_(arguments),
        site_(read_site(*arguments.one("site"))),
        experiment_(read_experiment(arguments.operands[0])),
        machine_(promised_machine(site_)) {
    if (const char* path = std::getenv("KSWEEP_PLUGIN_PATH"); path != nullptr && *path != '\0') {
      site_.environment.try_emplace("KSWEEP_PLUGIN_PATH", path);
    }
    // So that the plugins that are checked here are those that the jobs will find.
    if (site_.environment.contains("KSWEEP_PLUGIN_PATH")) {
      setenv("KSWEEP_PLUGIN_PATH", site_.environment["KSWEEP_PLUGIN_PATH"].c_str(), 1);
    }
    rehearse();
    require_image();
    describe();
    lay_out();
  }

  int dry_run() const {
    fmt::print("{}", submission_script(submission_, layout_));
    tell(fmt::format("{} would be submitted; nothing was written", extent()));
    return exit_ok;
  }

  int submit() const {
    const std::string array = write_and_submit();
    fmt::print("Campaign {} ({}): {}, as the job array {}\n", submission_.id,
               printable(experiment_.name), extent(), array);
    const bool will_merge = follow_with_merge(submission_, {array});
    fmt::print("Scripts and logs are in {}\nSee how it goes with: {}\n",
               printable(submission_.folder.string()), printable(jobs_hint(submission_)));
    return will_merge ? exit_ok : exit_not_stored;
  }

 private:
  bool runs_this_build() const { return site_.program.empty(); }

  void rehearse() {
    const Overrides overrides = read_overrides(arguments_);
    Scout scout;
    catalog_ = load_catalog(arguments_, scout);
    if (runs_this_build()) machine_.why_no_ranks = why_no_ranks();
    const bool lacks_gpu_variants = built_architectures().front().empty() && site_.gpus() > 0;
    const bool guesses = lacks_gpu_variants && !runs_this_build();
    if (guesses) {
      stand_in_for_gpu_variants(experiment_, overrides, catalog_);
      tell("this ksweep has no CUDA, so the names of GPU variants are left for the jobs to check");
    } else if (lacks_gpu_variants) {
      machine_.gpus.clear();
      machine_.why_no_gpu =
          "the jobs would run this ksweep, which was built without CUDA; build it with the "
          "toolkit, or name another as `program` in the profile";
    }
    for (const std::string& note : apply_overrides(overrides, catalog_, experiment_)) {
      tell(note);
    }
    plan_ = make_plan(experiment_, catalog_, machine_);
    if (!guesses) scout.check_problems(plan_, experiment_);
    for (const std::string& note : plan_.notes) tell(note);
    for (const std::string& warning : check_fit(plan_, site_)) tell("warning: " + warning);
    submission_.trials = guesses ? 0 : plan_.trials.size();
  }

  void require_image() const {
    std::error_code ignored;
    if (!site_.container_is_file() || fs::exists(site_.container, ignored)) return;
    const std::string fault =
        fmt::format("there is no container image {}; pull or build it first", site_.container);
    if (!arguments_.has("dry-run")) throw UsageError(fault);
    tell("warning: " + fault);
  }

  std::size_t choose_shards() const {
    const std::size_t asked = count_option(arguments_, "shards", site_.shards);
    if (asked < 1 || asked > most_shards) {
      throw UsageError(fmt::format("--shards takes a number from 1 to {}", most_shards));
    }
    // The same trial on another GPU of the node stays in its shard.
    const auto on_first_device = [](const Trial& trial) { return trial.device->ordinal <= 0; };
    const std::size_t points = std::ranges::count_if(plan_.trials, on_first_device);
    if (submission_.trials == 0 || asked == 1) return asked;
    const Shard first{0, std::min(asked, points > 0 ? points : submission_.trials)};
    const std::size_t most = make_plan(experiment_, catalog_, machine_, first).filled_shards;
    if (most < asked) {
      tell(fmt::format("there is only work for {}, not {}", plural(most, "shard"), asked));
    }
    return most;
  }

  void describe() {
    const std::string database = database_path(arguments_);
    database_exists(database);  // a file that the merge would refuse is refused now
    const InvocationRecord invocation = describe_invocation(experiment_, machine_);
    submission_.id = random_id();
    submission_.folder = submissions_folder(database) / submission_.id;
    submission_.experiment = experiment_.name;
    submission_.submitted_at = utc_now();
    submission_.database =
        submission_.folder.parent_path().parent_path() / fs::path(database).filename();
    submission_.original = fs::absolute(experiment_.path);
    submission_.git_commit = invocation.git_commit;
    submission_.git_dirty = invocation.git_dirty;
    submission_.needs_gpu = std::ranges::any_of(
        plan_.trials, [](const Trial& trial) { return trial.device->is_gpu(); });
    submission_.shards = choose_shards();
    submission_.max_running = site_.max_running;
    if (!site_.output.empty()) submission_.shard_logs.push_back("--output=" + site_.output);
    if (!site_.error.empty()) submission_.shard_logs.push_back("--error=" + site_.error);
  }

  // A trial that no job could finish is then recorded, and its shard goes on. Empty if it fits.
  std::string lowered(const char* setting, double seconds) const {
    const std::optional<double> cap = timeout_cap(site_, experiment_.measure);
    if (!cap || seconds <= *cap) return "";
    tell(
        fmt::format("{} is lowered to {}, so that a problem, its reference and a trial fit in one "
                    "job; the profile's time sets that",
                    setting, format_duration(*cap)));
    return fmt::format("{:.0f}s", *cap);
  }

  std::vector<TextList> run_options() const {
    tags_json(arguments_);
    Arguments given = arguments_;
    const std::string timeout = lowered("timeout", experiment_.measure.timeout_seconds);
    if (!timeout.empty()) given.options["timeout"] = {timeout};
    std::vector<Option> options = forwarded_options();
    options.push_back({"plugin-dir", "DIR"});
    std::vector<TextList> rows;
    for (const Option& option : options) {
      const std::string flag = fmt::format("--{}", option.name);
      for (const std::string& value : given.all(option.name)) {
        rows.push_back(option.value == nullptr  ? TextList{flag}
                       : value.starts_with('-') ? TextList{fmt::format("{}={}", flag, value)}
                                                : TextList{flag, value});
      }
    }
    return rows;
  }

  // The folders that jobs read or write.
  TextList places() const {
    std::error_code ignored;
    TextList places{fs::current_path(), experiment_.directory,
                    fs::path(submission_.database).parent_path(),
                    fs::weakly_canonical(submission_.database, ignored).parent_path()};
    TextList plugin_places = arguments_.all("plugin-dir");
    if (const auto path = site_.environment.find("KSWEEP_PLUGIN_PATH");
        path != site_.environment.end()) {
      for (const std::string& place : split(path->second, ':')) plugin_places.push_back(place);
    }
    for (const std::string& place : plugin_places) {
      if (fs::exists(place, ignored)) places.push_back(fs::absolute(place));
    }
    for (const Problem& problem : plan_.problems) {
      for (const auto& file : problem.files) {
        places.push_back(fs::path(file.first).parent_path());
        places.push_back(fs::weakly_canonical(file.first, ignored).parent_path());
      }
    }
    return places;
  }

  Launch launch() const {
    Launch launch{
        .directory = fs::current_path(),
        .program = runs_this_build() ? (program_directory() / "ksweep").string() : site_.program,
        .options = run_options(),
        .setup_timeout = lowered("setup_timeout", experiment_.measure.setup_limit_seconds())};
    if (site_.container.empty()) return launch;
    launch.binds = bind_in_place(places());
    if (!runs_this_build()) return launch;
    for (const TextList& bind : bind_tree(program_directory(), catalog_))
      launch.binds.push_back(bind);
    launch.program = tree_in_container / program_directory().filename() / "ksweep";
    return launch;
  }

  // A job that cannot open its log fails without a word.
  void add_log_folder(const std::string& pattern) {
    if (pattern.empty()) return;
    const std::string folder = fs::path(pattern).parent_path();
    if (const auto known = literal_path(folder, submission_.shard_job_name())) {
      layout_.folders.push_back(*known);
    } else {
      tell(fmt::format(
          "warning: Slurm before 23.02 does not make the folder {}, and its jobs then fail "
          "with no log; there, keep patterns other than %x and %u to the file's name",
          folder));
    }
  }

  void lay_out() {
    const Launch jobs = launch();
    const fs::path& folder = submission_.folder;
    layout_.folders = {folder / "frozen"};
    for (const std::string& pattern : {site_.output, site_.error}) add_log_folder(pattern);
    layout_.files = {{folder / "shard.sh", shard_script(submission_, site_, jobs)},
                     {folder / "merge.sh", merge_script(submission_, site_, jobs)},
                     {submission_.frozen_file(), with_line_break(experiment_.text)},
                     {submission_.record_file(), record_text(submission_)}};
    // Another build has other plugins, so its first job writes this.
    if (runs_this_build())
      layout_.files.emplace_back(submission_.inputs_file(), inputs_text(submission_, plan_));
  }

  std::string write_and_submit() const {
    require_program("sbatch");
    try {
      for (const std::string& folder : layout_.folders) make_output_folder(folder);
      for (const auto& [path, text] : layout_.files) OutputFile(path).write(text);
      return submit_shards(submission_, all_shards(submission_));
    } catch (const NoJobId&) {
      throw;  // the jobs may be there, and need their folder
    } catch (...) {
      std::error_code ignored;
      fs::remove_all(submission_.folder, ignored);
      fs::remove(submission_.folder.parent_path(), ignored);  // if it is empty
      throw;
    }
  }

  std::string extent() const {
    std::string shards = plural(submission_.shards, "shard");
    if (submission_.trials == 0) return shards;
    return fmt::format("{}{} in {}", experiment_.search.has_budget() ? "at most " : "",
                       plural(submission_.trials, "trial"), shards);
  }

  const Arguments& arguments_;
  Site site_;
  Experiment experiment_;
  Machine machine_;
  Catalog catalog_;
  Plan plan_;
  Submission submission_;
  Layout layout_;
};

int submit(const Arguments& arguments) {
  if (!arguments.has("site")) {
    throw UsageError(
        fmt::format("name the cluster's profile with --site; there are two to copy in {}",
                    (program_directory().parent_path() / "share/ksweep/cluster").string()));
  }
  const Submitter submitter(arguments);
  return arguments.has("dry-run") ? submitter.dry_run() : submitter.submit();
}

}  // namespace

Command submit_command() {
  std::vector<Option> options{
      {"site", "SITE.toml", "the cluster's profile: partition, gres, time, modules, container..."},
      {"shards", "N", "split the matrix into this many jobs (else the profile's shards, else 1)"},
      {"dry-run", nullptr,
       "print the scripts and the sbatch commands, as a script; submit nothing"}};
  for (const Option& option : forwarded_options()) options.push_back(option);
  return {.name = "submit",
          .operands = "FILE --site SITE.toml",
          .summary =
              "Run an experiment on a Slurm cluster, as an array of shards and a merge job.\nThe "
              "file is checked here, which needs no GPU, and frozen. `ksweep jobs` follows it.",
          .examples = R"(ksweep submit experiments/block-shapes.toml --site site.toml --shards 8
ksweep submit big.toml --site site.toml --set graph=kron:22 --tag note=baseline
ksweep submit big.toml --site site.toml --shards 4 --dry-run > submit.sh)",
          .options = std::move(options),
          .least_operands = 1,
          .most_operands = 1,
          .run = submit};
}

}  // namespace ksweep
