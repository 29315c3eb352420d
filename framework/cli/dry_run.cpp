#include "cli/dry_run.hpp"

#include "core/json.hpp"
#include "plan/axes.hpp"
#include "report/trial_cells.hpp"

namespace ksweep {

void print_plan(const Plan& plan, const DoneLookup& done, Format format) {
  TableWriter table(
      stdout, format,
      {"kernel", "variant", "device", "block", "grid", "threads", "params", "skipped", "ranks"});
  table.hide_empty_columns();
  for (const Trial& trial : plan.trials) {
    if (done(trial)) continue;
    const Configuration& configuration = *trial.configuration;
    table.add(
        {configuration.kernel_name, configuration.variant_name, trial.device->label,
         or_null(to_text(trial.block)), or_null(to_text(trial.grid)),
         trial.threads != 0 ? Cell(std::int64_t{trial.threads}) : Cell(),
         format == Format::table ? to_text(values_from_json(configuration.params_json))
                                 : configuration.params_json,
         or_null(launch_limit(trial.block, trial.grid)),
         trial.ranks > 1 || format != Format::table ? Cell(std::int64_t{trial.ranks}) : Cell()});
  }
  table.finish();
}

}  // namespace ksweep
