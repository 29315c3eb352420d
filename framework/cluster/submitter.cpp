#include "cluster/submitter.hpp"

#include <fmt/core.h>
#include <cstdlib>
#include "campaign/provenance.hpp"
#include "cluster/arrays.hpp"
#include "cluster/container.hpp"
#include "cluster/preflight.hpp"
#include "cluster/slurm.hpp"
#include "core/numbers.hpp"
#include "plan/experiment_file.hpp"
#include "plan/planner.hpp"
#include "runner/discovery.hpp"
#include "runner/launcher.hpp"
#include "store/database.hpp"
#include "store/output_file.hpp"
#include "support/hash.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

std::string with_line_break(const std::string& text) {
  return text.ends_with('\n') ? text : text + '\n';
}

class Submitter {
 public:
  Submitter(const SubmitRequest& request, const Notify& notify)
      : request_(request),
        notify_(notify),
        site_(read_site(request.site_file)),
        experiment_(read_experiment(request.experiment_file)),
        machine_(promised_machine(site_)) {
    if (const char* path = std::getenv("KSWEEP_PLUGIN_PATH"); path != nullptr && *path != '\0') {
      site_.environment.try_emplace("KSWEEP_PLUGIN_PATH", path);
    }
    // So that the plugins that are checked here are those that the jobs will find.
    if (site_.environment.contains("KSWEEP_PLUGIN_PATH")) {
      setenv("KSWEEP_PLUGIN_PATH", site_.environment["KSWEEP_PLUGIN_PATH"].c_str(), 1);
    }
    check_experiment();
    require_image();
    describe();
    lay_out();
  }

  PreparedSubmission prepared() const {
    return {submission_, layout_, experiment_.search.has_budget()};
  }

 private:
  bool runs_this_build() const { return site_.program.empty(); }

  void check_experiment() {
    const Overrides& overrides = request_.overrides;
    PluginInspector inspector;
    catalog_ = inspector.find_plugins(experiment_, request_.plugin_folders, notify_);
    if (runs_this_build()) machine_.why_no_ranks = why_no_ranks();
    const bool lacks_gpu_variants = !request_.is_built_with_cuda && site_.gpus() > 0;
    const bool guesses = lacks_gpu_variants && !runs_this_build();
    if (guesses) {
      stand_in_for_gpu_variants(experiment_, overrides, catalog_);
      notify_(
          "this ksweep has no CUDA, so the names of GPU variants are left for the jobs to check");
    } else if (lacks_gpu_variants) {
      machine_.gpus.clear();
      machine_.why_no_gpu =
          "the jobs would run this ksweep, which was built without CUDA; build it with the "
          "toolkit, or name another as `program` in the profile";
    }
    for (const std::string& note : apply_overrides(overrides, catalog_, experiment_)) {
      notify_(note);
    }
    inspector.settle_params(experiment_, catalog_);
    plan_ = make_plan(experiment_, catalog_, machine_);
    if (!guesses) inspector.check_problems(plan_, experiment_);
    for (const std::string& note : plan_.notes) notify_(note);
    for (const std::string& warning : check_fit(plan_, site_)) notify_("warning: " + warning);
    submission_.trials = guesses ? 0 : static_cast<std::size_t>(std::min(plan_.size, 1e18));
  }

  void require_image() const {
    std::error_code ignored;
    if (!site_.container_is_file() || fs::exists(site_.container, ignored)) return;
    const std::string fault =
        fmt::format("there is no container image {}; pull or build it first", site_.container);
    if (!request_.is_dry_run) throw UsageError(fault);
    notify_("warning: " + fault);
  }

  std::size_t choose_shards() const {
    const std::size_t asked = request_.shards.value_or(site_.shards);
    if (asked < 1 || asked > most_shards) {
      throw UsageError(fmt::format("--shards takes a number from 1 to {}", most_shards));
    }
    // The same trial on another GPU of the node stays in its shard.
    const auto on_first_device = [](const Point& point) { return point.device->ordinal <= 0; };
    const std::size_t points = std::ranges::count_if(plan_.points, on_first_device);
    if (submission_.trials == 0 || asked == 1) return asked;
    const Shard first{0, std::min(asked, points > 0 ? points : submission_.trials)};
    const std::size_t most = make_plan(experiment_, catalog_, machine_, first).filled_shards;
    if (most < asked) {
      notify_(fmt::format("there is only work for {}, not {}", plural(most, "shard"), asked));
    }
    return most;
  }

  std::set<std::size_t> find_cpu_shards() const {
    const Resources& job = site_.shard_job;
    if (job.gpus_per_node() == 0 || site_.always_gpu || job.counts_by_gpus()) return {};
    const std::vector<std::size_t> all = all_shards(submission_);
    std::set<std::size_t> shards(all.begin(), all.end());
    if (std::ranges::none_of(plan_.placements, &Placement::may_use_gpu)) return shards;
    if (submission_.trials == 0 || shards.size() == 1) return {};
    const Plan split = make_plan(experiment_, catalog_, machine_, {0, shards.size()});
    for (const std::size_t shard : split.gpu_shards) shards.erase(shard);
    return shards;
  }

  void describe() {
    const std::string& database = request_.database;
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
    submission_.needs_gpu = std::ranges::any_of(plan_.placements, &Placement::is_on_gpu);
    submission_.shards = choose_shards();
    submission_.gpus = site_.gpus();
    submission_.cpu_shards = find_cpu_shards();
    if (const std::size_t count = submission_.cpu_shards.size(); count > 0) {
      notify_(
          fmt::format("no GPU is asked for in {} with only CPU trials", plural(count, "shard")));
    }
    submission_.max_running = site_.max_running;
    if (!site_.output.empty()) submission_.shard_logs.push_back("--output=" + site_.output);
    if (!site_.error.empty()) submission_.shard_logs.push_back("--error=" + site_.error);
  }

  // A trial that no job could finish is then recorded, and its shard goes on. Empty if it fits.
  std::string lowered(const char* setting, double seconds) const {
    const std::optional<double> cap = timeout_cap(site_, experiment_.measure);
    if (!cap || seconds <= *cap) return "";
    notify_(
        fmt::format("{} is lowered to {}, so that a problem, its reference and a trial fit in one "
                    "job; the profile's time sets that",
                    setting, format_duration(*cap)));
    return fmt::format("{:.0f}s", *cap);
  }

  std::vector<TextList> run_options() const {
    std::vector<TextList> rows = request_.run_options;
    const std::string timeout = lowered("timeout", experiment_.measure.timeout_seconds);
    if (timeout.empty()) return rows;
    std::erase_if(rows, [](const TextList& row) { return row.front() == "--timeout"; });
    rows.push_back({"--timeout", timeout});
    return rows;
  }

  // The folders that jobs read or write.
  TextList places() const {
    std::error_code ignored;
    TextList places{fs::current_path(), experiment_.directory,
                    fs::path(submission_.database).parent_path(),
                    fs::weakly_canonical(submission_.database, ignored).parent_path()};
    if (request_.answer_folder) places.push_back(fs::absolute(*request_.answer_folder));
    TextList plugin_places = request_.plugin_folders;
    if (const auto path = site_.environment.find("KSWEEP_PLUGIN_PATH");
        path != site_.environment.end()) {
      for (const std::string& place : split(path->second, ':')) plugin_places.push_back(place);
    }
    for (const std::string& place : plugin_places) {
      if (fs::exists(place, ignored)) places.push_back(fs::absolute(place));
    }
    for (const auto& [file, hash] : plan_.files()) {
      places.push_back(fs::path(file).parent_path());
      places.push_back(fs::weakly_canonical(file, ignored).parent_path());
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
      notify_(fmt::format(
          "warning: Slurm before 23.02 does not make the folder {}, and its jobs then fail "
          "with no log; there, keep patterns other than %x and %u to the file's name",
          folder));
    }
  }

  void lay_out_cpu_shards(const std::string& script) {
    layout_.files.emplace_back(submission_.cpu_shard_script(), without_gpus(script));
    // A site may give CPUs with each GPU, so the first job's count would be too many for others.
    const Resources& job = site_.shard_job;
    if (submission_.cpu_shards.size() < submission_.shards && !job.leaves_cpus_open()) {
      layout_.files.emplace_back(submission_.cpus_file(), fmt::format("{}\n", job.cpus_per_node()));
    }
  }

  void lay_out() {
    const Launch jobs = launch();
    layout_.folders = {submission_.folder / "frozen"};
    for (const std::string& pattern : {site_.output, site_.error}) add_log_folder(pattern);
    const std::string script = shard_script(submission_, site_, jobs);
    layout_.files = {{submission_.shard_script(), script}};
    if (!submission_.cpu_shards.empty()) lay_out_cpu_shards(script);
    layout_.files.insert(layout_.files.end(),
                         {{submission_.merge_script(), merge_script(submission_, site_, jobs)},
                          {submission_.frozen_file(), with_line_break(experiment_.text)},
                          {submission_.record_file(), record_text(submission_)}});
    // Another build has other plugins, so its first job writes this.
    if (runs_this_build())
      layout_.files.emplace_back(submission_.inputs_file(), inputs_text(submission_, plan_));
  }

  const SubmitRequest& request_;
  const Notify& notify_;
  Site site_;
  Experiment experiment_;
  Machine machine_;
  Catalog catalog_;
  Plan plan_;
  Submission submission_;
  Layout layout_;
};

}  // namespace

PreparedSubmission prepare_submission(const SubmitRequest& request, const Notify& notify) {
  return Submitter(request, notify).prepared();
}

TextList write_and_submit(const PreparedSubmission& prepared, const Notify& notify) {
  const Submission& submission = prepared.submission;
  require_program("sbatch");
  try {
    for (const std::string& folder : prepared.layout.folders) make_output_folder(folder);
    for (const auto& [path, text] : prepared.layout.files) OutputFile(path).write(text);
    return submit_shards(submission, all_shards(submission), notify);
  } catch (const NoJobId&) {
    throw;  // the jobs may be there, and need their folder
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(submission.folder, ignored);
    fs::remove(submission.folder.parent_path(), ignored);  // if it is empty
    throw;
  }
}

}  // namespace ksweep
