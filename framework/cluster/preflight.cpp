#include "cluster/preflight.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace ksweep {
namespace {

// Slurm may warn a minute early, and the job has to start.
constexpr double lost_seconds = 120;

void stand_in(KernelInfo& kernel, const std::string& name) {
  if (name.empty() || name == "default") return;
  if (std::ranges::count(kernel.variants, name, &VariantInfo::name) != 0) return;
  kernel.variants.push_back({.name = name,
                             .gpu = true,
                             .takes_block = true,
                             .takes_grid = true,
                             .block = {256, 1, 1},
                             .splits_over_gpus = true,
                             .splits_over_ranks = true});
}

TextList check_ranks(unsigned ranks, const Site& site) {
  const Resources& job = site.shard_job;
  if (ranks == 1 && job.nodes() == 1) return {};
  if (ranks == 1) return {"the profile asks for several nodes, but no trial has several ranks"};
  const auto launcher = site.environment.find("KSWEEP_LAUNCHER");
  const bool uses_srun = launcher != site.environment.end() &&
                         split(trim(launcher->second), ' ').front().ends_with("srun");
  if (!site.container.empty() && (uses_srun || job.nodes() > 1)) {
    throw UsageError(
        "ranks that start in a container cannot leave it; ask for one node and no "
        "launcher, so that the image's mpirun starts them, or use modules instead");
  }
  if (ranks <= job.tasks()) return {};
  const std::string shortage = fmt::format(
      "a trial has {} ranks, but the profile asks for {}; raise nodes or tasks_per_node", ranks,
      plural(job.tasks(), "task"));
  // mpirun lets them share the cores.
  if (uses_srun) throw UsageError(shortage);
  return {shortage};
}

}  // namespace

Machine promised_machine(const Site& site) {
  Machine machine{.cpu = {.label = "cpu", .processors = site.shard_job.cpus_per_node()},
                  .gpus = promised_gpus(site.gpus()),
                  .nodes = site.shard_job.nodes()};
  machine.why_no_gpu = R"(the site profile asks for none; add a line such as gres = "gpu:1")";
  return machine;
}

void stand_in_for_gpu_variants(const Experiment& experiment, const Overrides& overrides,
                               Catalog& catalog) {
  for (PluginInfo& plugin : catalog) {
    if (!plugin.toolkit.empty()) continue;
    for (KernelInfo& kernel : plugin.kernels) {
      // With no variant at all, it may not have declared its parameters either.
      if (kernel.variants.empty() && kernel.params.empty()) kernel.open_params = true;
      stand_in(kernel, "gpu");
      for (const std::string& name : split(join(overrides.variants, ","), ',')) {
        stand_in(kernel, std::string(trim(name)));
      }
      for (const Sweep& sweep : experiment.sweeps) {
        if (sweep.kernel.text() != kernel.name) continue;
        for (const Written& name : sweep.variants.values) stand_in(kernel, name.text());
      }
    }
  }
}

TextList check_fit(const Plan& plan, const Site& site) {
  TextList warnings =
      check_ranks(std::ranges::max(plan.placements, {}, &Placement::ranks).ranks, site);
  const Resources& job = site.shard_job;
  const auto threads_on_node = [&](const Placement& place) {
    return place.threads * ((std::min(place.ranks, job.tasks()) + job.nodes() - 1) / job.nodes());
  };
  const Placement widest = std::ranges::max(plan.placements, {}, threads_on_node);
  if (threads_on_node(widest) > job.cpus_per_node() && !job.leaves_cpus_open()) {
    warnings.push_back(
        fmt::format("trials with {0} threads will share {1}; set cpus = {0} in the profile",
                    widest.threads, plural(job.cpus_per_task(), "CPU")));
  }
  return warnings;
}

std::optional<double> timeout_cap(const Site& site, const MeasureSettings& measure) {
  if (site.shard_job.seconds() == 0) return std::nullopt;
  const double until_warning = site.shard_job.seconds() - site.save_seconds;
  const double usable = std::max(until_warning - lost_seconds, until_warning / 4);
  const double trial = measure.timeout_seconds;
  const double setup = measure.setup_limit_seconds();
  if (2 * setup + trial <= usable) return std::nullopt;
  // Each step has a third, and what one does not ask for goes to the others.
  return std::floor(std::max({usable / 3, usable - 2 * setup, (usable - trial) / 2}));
}

}  // namespace ksweep
