#include <fmt/core.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/filters.hpp"
#include "core/errors.hpp"
#include "report/winners_header.hpp"
#include "report/winners_text.hpp"
#include "store/database.hpp"
#include "store/output_file.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

int best(const Arguments& arguments) {
  const TextList formats{"table", "csv", "json", "markdown", "latex", "flags", "header"};
  const std::string format = arguments.one("format").value_or("table");
  if (std::ranges::count(formats, format) == 0)
    throw UsageError(fmt::format("unknown format '{}'; {}", format, suggest(format, formats)));
  const bool is_for_compiler = format == "flags" || format == "header";
  const Connection database = open_for_reading(database_path(arguments));
  Condition trials = chosen_trials(database, arguments);
  if (!arguments.operands.empty())
    trials.add(select_trials(database, arguments.operands[0]).trials);

  const BestSettings found = find_best_settings(database, trials);
  for (const std::string& remark : found.remarks) tell(remark);
  if (found.settings.empty()) {
    const std::string why = "there is no winner, since none of these trials is ok and undisturbed";
    // A build must not go on as if it were tuned.
    if (is_for_compiler) throw UsageError(why + "; `ksweep show` gives their statuses");
    tell(why);
  }
  if (format == "flags" && found.settings.size() > 1)
    tell("there are several winners; --kernel, --device and --set choose one");
  for (const BestSetting& winner : found.settings) {
    if (format == "flags" && winner.function.find('<') != std::string::npos) {
      tell(fmt::format("no flag carries the template arguments of {}; --format header has them",
                       printable(winner.function)));
    }
  }
  const auto write = [&](std::FILE* out) {
    if (!is_for_compiler) return print_best_settings(out, found.settings, parse_format(format));
    fmt::print(out, "{}",
               format == "flags" ? flag_lines(found.settings) : header_of(found.settings));
  };
  if (const std::string path = arguments.one("output").value_or("-"); path != "-") {
    OutputFile(path).stream(write);
  } else {
    write(stdout);
  }
  return exit_ok;
}

}  // namespace

Command best_command() {
  return {
      .name = "best",
      .operands = "[CAMPAIGNS]",
      .summary =
          "Give the best setting for each kernel, problem and model of device.\nIt looks at "
          "all campaigns, or at those of a tag, an experiment or what `compare` takes.",
      .examples = R"(ksweep best
ksweep best --kernel pi --device H200 --format json
nvcc $(ksweep best latest --set n=4096 --format flags) matmul.cu
ksweep best --format header --output tuned.hpp)",
      .options = with_filter_options(
          {{"format", "FORMAT", "table (the default), csv, json, markdown, latex, flags or header"},
           {"output,o", "FILE", "write this file, whole or not at all"}}),
      .most_operands = 1,
      .run = best};
}

}  // namespace ksweep
