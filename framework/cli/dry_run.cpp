#include "cli/dry_run.hpp"

#include <fmt/core.h>

#include "cli/common.hpp"
#include "report/trial_cells.hpp"

namespace ksweep {

void print_plan(Campaign& campaign, Format format) {
  TableWriter table(
      stdout, format,
      {"kernel", "variant", "device", "block", "grid", "threads", "params", "skipped", "ranks"});
  table.hide_empty_columns();
  const std::size_t count = campaign.preview([&](const Point& point) {
    table.add({point.space->kernel_name(), point.space->variant_name(), point.device->label,
               or_null(to_text(point.block())), or_null(to_text(point.grid())),
               point.threads() != 0 ? Cell(std::int64_t{point.threads()}) : Cell(),
               format == Format::table ? point.params_text() : point.params_json(),
               or_null(launch_limit(point.block(), point.grid())),
               point.ranks() > 1 || format != Format::table ? Cell(std::int64_t{point.ranks()})
                                                            : Cell()});
  });
  table.finish();
  const Plan& plan = campaign.plan();
  if (!plan.is_listed) {
    tell(fmt::format("the matrix has {}{:.0f} trials, so only the search's first picks are listed",
                     plan.is_size_exact ? "" : "up to ", plan.size));
  }
  const bool has_budget = campaign.experiment().search.has_budget();
  tell(fmt::format("{}{} would run", plural(count, "trial"),
                   !has_budget      ? ""
                   : plan.is_listed ? " of these, at most,"
                                    : ", at most,"));
}

}  // namespace ksweep
