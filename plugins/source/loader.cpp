#include "loader.hpp"

#include <algorithm>

namespace ksweep::source {
namespace {

template <class Library, class... Arguments>
std::shared_ptr<Library> open(std::map<std::string, std::weak_ptr<Library>>& known,
                              const std::string& key, bool may_share,
                              const Arguments&... arguments) {
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Library> library = may_share ? known[key].lock() : nullptr;
  if (!library) known[key] = library = std::make_shared<Library>(arguments...);
  return library;
}

}  // namespace

std::vector<Build> Loader::builds_for(const std::vector<Context>& trials,
                                      const std::string& architecture) {
  std::vector<Build> builds;
  for (const Context& trial : trials) {
    try {
      const Jobs jobs = jobs_of(program_, trial, architecture);
      // A kernel beside host code has a build of its own, which only the first trial needs.
      if (const auto& reference = jobs.reference) {
        if (reference->callee.is_host) {
          builds.push_back(chosen_reference(*reference, trial).build);
        } else if (!jobs.function.callee.is_host || builds.empty()) {
          builds.push_back(reference->build);
        }
      }
      builds.push_back(jobs.function.build);
    } catch (const Failure&) {
      continue;  // the trial will meet it again
    }
  }
  return builds;
}

// A reference on the host keeps the macros of the first trial, also for the problem's
// fresh input, so that it is compiled once.
const Job& Loader::chosen_reference(const Job& job, const Context& trial) {
  static std::map<std::string, std::weak_ptr<Job>> by_problem;
  Texts key{program_.source.path, program_.source.hash, job.build.architecture,
            trial.text("reference"), join(trial.list("arguments"), "\n")};
  for (const auto& [name, value] : program_.names.values) key.insert(key.end(), {name, value});
  reference_ = open(by_problem, join(key, "\n"), true, job);
  return *reference_;
}

// A kernel's code is shared unless the trial fills its variables.
std::unique_ptr<Call> Loader::load(const CheckedJob& checked, Run& run) {
  const Job& job = checked.job;
  const std::string& binary = compiler_.get(job.build).binary;
  if (job.callee.is_host) {
    const auto copies = open(host_copies_, job.build.key(), true, binary, compiler_.toolkit());
    return std::make_unique<HostCall>(program_, job, copies->take(run.raw().prepares_alone != 0),
                                      values_of(program_, job, run), run);
  }
  const bool may_share = std::ranges::none_of(
      program_.arguments, [](const Argument& argument) { return argument.declared.is_symbol; });
  return std::make_unique<DeviceCall>(program_, job,
                                      open(device_libraries_, job.build.key(), may_share, binary),
                                      checked.entry, checked.variables, checked.launch, run);
}

Job Loader::reference_for(const Job& own, const Context& trial) {
  if (!own.callee.is_host) return own;
  // This trial has compiled, which the first may not have.
  if (!compiler_.compiles(chosen_reference(own, trial).build)) *reference_ = own;
  return *reference_;
}

void Loader::run_reference(const Job& own, Run& run) {
  const Job job = reference_for(own, run);
  if (job.callee.is_host) {
    const std::string& binary = compiler_.get(job.build).binary;
    return run_host_reference(program_, job,
                              std::make_shared<HostLibrary>(binary, compiler_.toolkit()), run);
  }
  const std::unique_ptr<Call> call = load(check_job(program_, compiler_, job, run), run);
  call->run(run);
  // The code may be unloaded now.
  check_cuda(cudaStreamSynchronize(run.stream()), "its launch");
}

}  // namespace ksweep::source
