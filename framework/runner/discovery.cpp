#include "runner/discovery.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "plan/experiment_file.hpp"
#include "plan/undeclared.hpp"
#include "runner/launcher.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

constexpr double longest_description_seconds = 20;
// PyTorch may take minutes to import from a cluster's file system.
constexpr double longest_import_seconds = 600;
// A driver that is not kept loaded may take this long to wake eight GPUs.
constexpr double longest_survey_seconds = 120;

void add_libraries(const fs::path& place, std::vector<fs::path>& files) {
  std::error_code ignored;
  std::set<fs::path> found;
  if (fs::is_regular_file(place, ignored)) found.insert(place);
  for (const fs::directory_entry& entry : fs::directory_iterator(place, ignored)) {
    if (entry.path().extension() == ".so" && entry.is_regular_file(ignored))
      found.insert(entry.path());
  }
  for (const fs::path& file : found) {
    const fs::path real = fs::weakly_canonical(file, ignored);
    if (std::ranges::count(files, real) == 0) files.push_back(real);
  }
}

std::vector<fs::path> plugin_files(const TextList& folders, TextList& warnings) {
  std::vector<fs::path> files;
  for (const char* bundled : {".", "plugins", "../lib/ksweep/plugins"}) {
    add_libraries(program_directory() / bundled, files);
  }
  std::error_code ignored;
  const char* search_path = std::getenv("KSWEEP_PLUGIN_PATH");
  for (const std::string& folder : split(search_path != nullptr ? search_path : "", ':')) {
    if (folder.empty()) continue;
    if (!fs::exists(folder, ignored)) {
      warnings.push_back(fmt::format("KSWEEP_PLUGIN_PATH names {}, which does not exist", folder));
    }
    add_libraries(folder, files);
  }
  for (const std::string& folder : folders) {
    if (!fs::exists(folder, ignored)) {
      throw UsageError(fmt::format("--plugin-dir: there is no folder '{}'", folder));
    }
    add_libraries(folder, files);
  }
  return files;
}

// A script's name is often a bundled kernel's, and its job is not.
void drop_namesakes(Catalog& catalog, const PluginInfo& script) {
  for (PluginInfo& plugin : catalog) {
    std::erase_if(plugin.kernels,
                  [&](const KernelInfo& kernel) { return kernel.name == script.kernels[0].name; });
  }
}

// The first to offer a kernel's variant keeps it.
void drop_repeated_variants(Catalog& catalog, TextList& warnings) {
  std::map<std::pair<std::string, std::string>, std::string> first_offered_by;
  for (PluginInfo& plugin : catalog) {
    for (KernelInfo& kernel : plugin.kernels) {
      std::erase_if(kernel.variants, [&](const VariantInfo& variant) {
        const auto [first, is_new] =
            first_offered_by.try_emplace({kernel.name, variant.name}, plugin.path);
        if (is_new) return false;
        warnings.push_back(
            fmt::format("{} repeats the variant '{}' of the kernel '{}', which {} "
                        "already offers; rename it to have it run",
                        plugin.path, variant.name, kernel.name, first->second));
        return true;
      });
    }
  }
}

}  // namespace

PluginInspector::~PluginInspector() {
  if (worker_) worker_->dismiss();
}

Catalog PluginInspector::find_plugins(const TextList& folders, TextList& warnings) {
  Catalog catalog;
  for (const fs::path& file : plugin_files(folders, warnings)) {
    if (is_script(file)) use_python();
    Reply reply = ask(request::DescribePlugin{file});
    if (auto* described = std::get_if<reply::Plugin>(&reply)) {
      if (is_script(file)) drop_namesakes(catalog, described->plugin);
      catalog.push_back(std::move(described->plugin));
      continue;
    }
    const Outcome& outcome = std::get<reply::Done>(reply).outcome;
    if (is_script(file)) throw UsageError(fmt::format("{}: {}", file.string(), outcome.message));
    warnings.push_back(fmt::format("{} is left out: {}{}", file.string(),
                                   outcome.status == Status::error ? "" : "while it was loading, ",
                                   outcome.message));
  }
  drop_repeated_variants(catalog, warnings);
  return catalog;
}

Catalog PluginInspector::find_plugins(const TextList& folders, const Notify& notify) {
  TextList warnings;
  Catalog catalog = find_plugins(folders, warnings);
  for (const std::string& warning : warnings) notify("warning: " + warning);
  return catalog;
}

void PluginInspector::settle_params(Experiment& experiment, const Catalog& catalog) {
  const auto query = [&](const Sweep& sweep, const Offer& offer, const Values& params, Shape block,
                         const NameUses& uses) {
    const Problem whole{.plugin = offer.plugin, .kernel = offer.kernel, .params = params};
    const auto done =
        std::get<reply::Done>(ask(request::ChooseScopes{spec_of(whole, experiment), block, uses}));
    if (done.outcome.status == Status::ok) return done.uses;
    throw InputError(sweep.params.empty() ? sweep.line : sweep.params.front().line,
                     fmt::format("{}: {}", offer.kernel->name, done.outcome.message));
  };
  settle_undeclared(experiment, catalog, query);
}

Catalog PluginInspector::find_plugins(Experiment& experiment, TextList folders,
                                      const Notify& notify) {
  if (!is_script(experiment.path)) return find_plugins(folders, notify);
  folders.push_back(experiment.path);
  Catalog catalog = find_plugins(folders, notify);
  const auto script =
      std::ranges::find(catalog, fs::weakly_canonical(experiment.path).string(), &PluginInfo::path);
  if (script == catalog.end())
    throw experiment.located({whole_file, "it is no regular Python file"});
  read_declared(experiment, script->experiment);
  return catalog;
}

void PluginInspector::pass_on_python_worker(std::unique_ptr<WorkerProcess>& heir) {
  if (kind_ == WorkerKind::python) heir = std::move(worker_);
}

void PluginInspector::check_problems(Plan& plan, const Experiment& experiment) {
  for (Problem& problem : plan.problems()) {
    check(problem, experiment);
    if (!problem.refusal.empty()) throw experiment.located({problem.line, problem.refusal});
  }
}

void PluginInspector::check(Problem& problem, const Experiment& experiment) {
  if (!problem.kernel->checks_params) return;
  if (is_script(problem.plugin->path)) use_python();
  const request::CheckParams request{spec_of(problem, experiment)};
  const bool is_old_worker = worker_ != nullptr;
  auto done = std::get<reply::Done>(ask(request));
  // A worker ends with the thread that started it, which may have been another lane's.
  if (is_old_worker && !worker_) done = std::get<reply::Done>(ask(request));
  problem.files_hash = done.files_hash;
  // A lack of memory, say, is the trial's to record.
  if (done.outcome.status != Status::error) return;
  problem.refusal = fmt::format("{}: {}", problem.kernel->name, done.outcome.message);
}

void PluginInspector::use_python() {
  if (std::exchange(kind_, WorkerKind::python) != WorkerKind::python) worker_.reset();
}

Reply PluginInspector::ask(const Request& request) {
  if (!worker_) worker_ = std::make_unique<WorkerProcess>(kind_);
  const double limit =
      kind_ == WorkerKind::python ? longest_import_seconds : longest_description_seconds;
  Allowance allowance{limit, limit};
  try {
    return worker_->ask(request, allowance);
  } catch (const WorkerLost& lost) {
    worker_.reset();
    return reply::Done{lost.outcome};
  }
}

Survey survey_machine(bool with_gpus) {
  std::string why_no_gpu;
  for (const bool trying_gpus : {with_gpus, false}) {
    try {
      auto worker = std::make_unique<WorkerProcess>();
      Allowance allowance{longest_survey_seconds};
      auto machine =
          std::get<Machine>(worker->ask(request::DescribeMachine{trying_gpus}, allowance));
      if (!why_no_gpu.empty()) machine.why_no_gpu = why_no_gpu;
      machine.why_no_ranks = why_no_ranks();
      return {std::move(machine), std::move(worker)};
    } catch (const WorkerLost& lost) {
      why_no_gpu = "the CUDA driver failed to start: " + lost.outcome.message;
    }
  }
  throw UsageError(fmt::format("{} does not start; run it by hand to see why",
                               (program_directory() / "ksweep-worker").string()));
}

ProblemSpec spec_of(const Problem& problem, const Experiment& experiment) {
  return {problem.plugin->path,    problem.plugin->hash, problem.kernel->name, problem.params,
          experiment.measure.seed, experiment.directory, problem.unsettled};
}

}  // namespace ksweep
