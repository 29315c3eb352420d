#include "cluster/rehearsal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace ksweep {
namespace {

constexpr unsigned most_gpus = 64;
// Slurm may warn a minute early, and the job has to start.
constexpr double lost_seconds = 120;

void stand_in(KernelInfo& kernel, const std::string& name) {
  if (std::ranges::count(kernel.variants, name, &VariantInfo::name) != 0) return;
  kernel.variants.push_back({.name = name,
                             .gpu = true,
                             .takes_block = true,
                             .takes_grid = true,
                             .block = {256, 1, 1},
                             .splits_over_gpus = true,
                             .splits_over_ranks = true});
}

}  // namespace

Machine promised_machine(const Site& site) {
  Machine machine{.cpu = {.label = "cpu", .processors = site.shard_job.cpus_per_task()}};
  for (int i = 0; i < static_cast<int>(std::min(site.gpus(), most_gpus)); ++i) {
    machine.gpus.push_back({.label = fmt::format("cuda:{}", i), .ordinal = i});
  }
  machine.why_no_gpu = R"(the site profile asks for none; add a line such as gres = "gpu:1")";
  return machine;
}

void stand_in_for_gpu_variants(const Experiment& experiment, Catalog& catalog) {
  for (PluginInfo& plugin : catalog) {
    if (!plugin.toolkit.empty()) continue;
    for (KernelInfo& kernel : plugin.kernels) {
      // With no variant at all, it may not have declared its parameters either.
      if (kernel.variants.empty() && kernel.params.empty()) kernel.open_params = true;
      stand_in(kernel, "gpu");
      for (const Sweep& sweep : experiment.sweeps) {
        if (sweep.kernel.text() != kernel.name) continue;
        for (const Written& name : sweep.variants.values) {
          if (name.text() != "default") stand_in(kernel, name.text());
        }
      }
    }
  }
}

TextList check_fit(const Plan& plan, const Site& site) {
  TextList warnings;
  const unsigned cpus = site.shard_job.cpus_per_task();
  const unsigned threads = std::ranges::max(plan.trials, {}, &Trial::threads).threads;
  if (threads > cpus && !site.shard_job.leaves_cpus_open()) {
    warnings.push_back(
        fmt::format("trials with {0} threads will share {1}; set cpus = {0} in the profile",
                    threads, plural(cpus, "CPU")));
  }
  const auto is_on_gpu = [](const Trial& trial) { return trial.device->is_gpu(); };
  if (site.gpus() > 0 && std::ranges::none_of(plan.trials, is_on_gpu)) {
    warnings.emplace_back("the profile asks for a GPU, but no trial uses one");
  }
  return warnings;
}

double longest_trial_seconds(const Site& site) {
  if (site.shard_job.seconds() == 0) return 0;
  const double usable = site.shard_job.seconds() - site.save_seconds;
  return std::floor(std::max(usable - lost_seconds, usable / 4));
}

}  // namespace ksweep
