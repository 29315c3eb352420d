#include <fmt/core.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/filters.hpp"
#include "core/errors.hpp"
#include "report/comparison_text.hpp"
#include "report/gate.hpp"
#include "report/screen.hpp"
#include "store/database.hpp"
#include "store/tally.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_named_gaps = 5;

std::string describe(const Connection& database, const Selection& selection) {
  const TextList& ids = selection.campaign_ids;
  const bool is_committed =
      database.integer("SELECT 1 FROM results WHERE NOT uncommitted AND " + selection.trials.sql,
                       selection.trials.values) != 0;
  return (ids.size() == 1 ? "campaign " + ids.front() : plural(ids.size(), "campaign")) +
         (is_committed ? "" : " with uncommitted edits");
}

void add_gaps(TextList& lines, const Connection& database, const Selection& selection,
              const char* side) {
  std::size_t count = 0;
  for (const std::string& id : selection.campaign_ids) {
    const std::string gaps = gaps_in(database, id);
    if (gaps.empty() || ++count > most_named_gaps) continue;
    lines.push_back(fmt::format("{}'s campaign {} is incomplete: {}", side, id, gaps));
  }
  if (count > most_named_gaps) {
    lines.push_back(fmt::format("{} has {}; `ksweep show --list` marks them", side,
                                plural(count - most_named_gaps, "more incomplete campaign")));
  }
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
  TextList lines{fmt::format("{}. OLD is {}, and NEW is {}", count_verdicts(comparisons),
                             describe(database, before), describe(database, after))};
  add_gaps(lines, database, before, "OLD");
  add_gaps(lines, database, after, "NEW");
  if (format == Format::table) {
    fmt::print("\n");
    for (const std::string& line : lines) print_wrapped(stdout, line);
  } else if (format == Format::markdown) {
    fmt::print("\n{}\n", join(lines, "\n"));
  } else {
    std::ranges::for_each(lines, tell);
  }
  std::fflush(stdout);

  const Objections objections = objections_to(comparisons, arguments.has("allow-missing"));
  const bool guards = arguments.has("fail-on-regression");
  std::ranges::for_each(objections.doubts, tell);
  if (comparisons.front().change.verdict == Verdict::unmatched) {
    if (objections.doubts.empty()) {
      tell("no trial of OLD matches one of NEW; --across-devices and --best match more loosely");
    }
    // A check that compared nothing must not pass.
    return guards ? exit_usage : exit_ok;
  }
  if (!guards) return exit_ok;
  std::ranges::for_each(objections.faults, tell);
  if (!objections.faults.empty()) return exit_failed;
  return objections.doubts.empty() ? exit_ok : exit_usage;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .operands = "OLD NEW",
      .summary =
          "Tell which trials got faster or slower, or now fail.\nOLD and NEW are campaign ids, "
          "tags, commits by any name that git knows, devices, dates, latest or latest~N. A,B is B "
          "among A, and A+B is either. Several campaigns on a side count as repeated runs.",
      .examples = R"(ksweep compare latest~1 latest
ksweep compare branch=main branch=fix --fail-on-regression --threshold 3%
ksweep compare HEAD~1 HEAD --kernel triangles
ksweep compare device=H100 device=H200 --best)",
      .options = with_filter_options(
          {{"fail-on-regression", nullptr,
            "exit with 1 if a trial is slower, fails, is unverified or is missing"},
           {"allow-missing", nullptr, "let NEW lack trials of OLD even so"},
           threshold_option,
           {"across-devices", nullptr, "match trials on different models of device"},
           {"best", nullptr, "compare each problem's best trial, whatever its variant"},
           format_option}),
      .least_operands = 2,
      .most_operands = 2,
      .run = compare_selections};
}

}  // namespace ksweep
