// Learning about plugins and devices through short-lived workers, so that the coordinator never
// loads a plugin or touches CUDA.
#pragma once

#include <memory>

#include "core/notify.hpp"
#include "plan/plan.hpp"
#include "runner/worker_process.hpp"

namespace ksweep {

class PluginInspector {
 public:
  ~PluginInspector();

  // Looks beside the program, then in $KSWEEP_PLUGIN_PATH, then in `folders`. What is wrong with a
  // file goes to `warnings`, and the others are still offered.
  Catalog find_plugins(const TextList& folders, TextList& warnings);
  Catalog find_plugins(const TextList& folders, const Notify& notify);
  // As settle_undeclared does, with the kernels' own answers.
  void settle_params(Experiment& experiment, const Catalog& catalog);
  // Also the experiment itself if it is a script, which then gets the sweeps that it declares.
  Catalog find_plugins(Experiment& experiment, TextList folders, const Notify& notify);
  // Throws UsageError if a kernel refuses the parameters of one of the plan's problems.
  // Gives each problem its files_hash.
  void check_problems(Plan& plan, const Experiment& experiment);
  // If there is one. Its imports took seconds, so a campaign should go on with it.
  void pass_on_python_worker(std::unique_ptr<WorkerProcess>& heir);
  // The same for one, which keeps a refusal for its trials to meet.
  void check(Problem& problem, const Experiment& experiment);

 private:
  void use_python();
  Reply ask(const Request& request);

  WorkerKind kind_ = WorkerKind::native;
  std::unique_ptr<WorkerProcess> worker_;
};

struct Survey {
  Machine machine;
  // It has started CUDA, which takes a while, and loaded no plugin: a campaign can go on with it.
  std::unique_ptr<WorkerProcess> worker;
};

Survey survey_machine(bool with_gpus);

ProblemSpec spec_of(const Problem& problem, const Experiment& experiment);

}  // namespace ksweep
