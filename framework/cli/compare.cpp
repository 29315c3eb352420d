#include <fmt/core.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/filters.hpp"
#include "core/errors.hpp"
#include "report/comparison_text.hpp"
#include "report/trial_cells.hpp"
#include "store/database.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

std::string describe(const Selection& selection) {
  const TextList& ids = selection.campaign_ids;
  return ids.size() == 1 ? "campaign " + ids.front() : plural(ids.size(), "campaign");
}

int compare_selections(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::optional<double> threshold = chosen_threshold(arguments);
  const Connection database = open_for_reading(database_path(arguments));
  Selection before = select_trials(database, arguments.operands[0]);
  Selection after = select_trials(database, arguments.operands[1]);
  const Condition filter = chosen_trials(database, arguments);
  before.trials.add(filter);
  after.trials.add(filter);
  const MatchRules rules{.across_devices = arguments.has("across-devices") ||
                                           (before.names_device && after.names_device),
                         .only_best = arguments.has("best")};
  const std::vector<Comparison> comparisons =
      compare(database, {before.trials, after.trials, rules, threshold});

  print_comparisons(stdout, comparisons, format);
  const std::string summary =
      fmt::format("{}. OLD is {}, and NEW is {}", count_verdicts(comparisons), describe(before),
                  describe(after));
  if (is_for_people(format)) {
    fmt::print("\n{}\n", summary);
  } else {
    tell(summary);
  }
  const Verdict worst = comparisons.front().change.verdict;
  const bool guards = arguments.has("fail-on-regression");
  if (worst == Verdict::unmatched) {
    std::fflush(stdout);
    tell("no trial of OLD matches one of NEW; --across-devices and --best match more loosely");
    // A check that compared nothing must not pass.
    return guards ? exit_usage : exit_ok;
  }
  return guards && is_regression(worst) ? exit_failed : exit_ok;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .operands = "OLD NEW",
          .summary =
              "Tell which trials got faster or slower, or now fail.\nOLD and NEW are campaign ids, "
              "tags, commits, devices, latest or latest~N. A,B is B among A,\nand A+B is either. "
              "Several campaigns on a side count as repeated runs.",
          .examples = R"(ksweep compare latest~1 latest
ksweep compare branch=main branch=fix --fail-on-regression --threshold 3%
ksweep compare commit=3fa85f6 commit=9b1c07e --kernel triangles
ksweep compare device=H100 device=H200 --best)",
          .options = with_filter_options(
              {{"fail-on-regression", nullptr, "exit with 1 if a trial is slower or now fails"},
               threshold_option,
               {"across-devices", nullptr, "match trials on different models of device"},
               {"best", nullptr, "compare each problem's fastest trial, whatever its variant"},
               format_option}),
          .least_operands = 2,
          .most_operands = 2,
          .run = compare_selections};
}

}  // namespace ksweep
