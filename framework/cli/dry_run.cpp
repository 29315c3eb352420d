#include "cli/dry_run.hpp"

#include <fmt/core.h>

#include "cli/common.hpp"
#include "report/trial_cells.hpp"
#include "runner/precompile.hpp"
#include "runner/record.hpp"

namespace ksweep {
namespace {

void print_plan(Campaign& campaign, Format format, const std::function<void(const Point&)>& also) {
  TableWriter table(
      stdout, format,
      {"kernel", "variant", "device", "block", "grid", "threads", "params", "skipped", "ranks"});
  table.hide_empty_columns();
  table.fit({.shared = {"kernel", "variant", "device"}, .note = "skipped"});
  const std::size_t count = campaign.preview([&](const Point& point) {
    also(point);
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

int compile(const std::vector<const Trial*>& trials, const Experiment& experiment,
            const std::string& architecture) {
  std::map<Status, std::size_t> counts;
  precompile(trials, experiment, architecture, [&](const Trial& trial, const Outcome& outcome) {
    ++counts[outcome.status];
    if (outcome.status == Status::ok) return;
    tell(fmt::format("{}: {}: {}", name_of(outcome.status), describe(trial), outcome.message));
  });
  TextList parts;
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  tell(parts.empty() ? "none of these trials compiles code, so --arch does nothing"
                     : fmt::format("compiled for {}: {}", architecture, join(parts, ", ")));
  return !counts.empty() && is_failure(counts.rbegin()->first) ? exit_failed : exit_ok;
}

}  // namespace

int dry_run(Campaign& campaign, Format format, const std::optional<std::string>& architecture) {
  const std::string target = architecture ? architecture_named(*architecture) : "";
  std::vector<const Trial*> trials;
  print_plan(campaign, format, [&](const Point& point) {
    if (architecture && launch_limit(point.block(), point.grid()).empty())
      trials.push_back(&campaign.plan().trial(point));
  });
  return architecture ? compile(trials, campaign.experiment(), target) : exit_ok;
}

}  // namespace ksweep
