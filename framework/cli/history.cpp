#include <fmt/core.h>

#include <algorithm>

#include "cli/common.hpp"
#include "cli/filters.hpp"
#include "core/errors.hpp"
#include "report/series_text.hpp"
#include "store/database.hpp"

namespace ksweep {
namespace {

constexpr std::size_t default_series = 20;
constexpr std::size_t default_points = 50;

HistoryRequest request_of(const Connection& database, const Arguments& arguments, Format format) {
  if (arguments.has("kernel") && !arguments.operands.empty()) {
    throw UsageError("the kernel is given twice; keep one");
  }
  const TextList kernel = arguments.has("kernel") ? arguments.all("kernel") : arguments.operands;
  // A program gets all that it does not limit itself.
  const bool is_limited = format == Format::table;
  HistoryRequest request{
      .kernel = kernel.empty() ? "" : known_kernel(database, kernel.front()),
      .most_series = count_option(arguments, "top", is_limited ? default_series : 0),
      .most_points = count_option(arguments, "last", is_limited ? default_points : 0),
      .only_with_steps = arguments.has("steps"),
      .threshold = chosen_threshold(arguments),
      .settings = chosen_settings(arguments)};
  // A series spans all the cards of a model, so naming one card narrows its trials too.
  if (const std::string device = arguments.one("device").value_or("");
      device.starts_with("cuda:") || device.starts_with("GPU-")) {
    request.trials = *trials_with("device", device);
  }
  if (const auto selector = arguments.one("in"))
    request.trials.add(select_trials(database, *selector).trials);
  return request;
}

int history(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const Connection database = open_for_reading(database_path(arguments));
  const HistoryRequest request = request_of(database, arguments, format);
  const History found = read_history(database, request);
  print_history(stdout, found.series, format);
  std::fflush(stdout);
  if (found.series.empty()) {
    tell(request.only_with_steps ? "no series has a step" : "no stored trial fits these options");
  }
  if (found.has_more) {
    tell("there are more series; --top 0 shows all, and --steps those that changed");
  }
  const auto is_full = [&](const Series& series) {
    return series.points.size() == request.most_points;
  };
  if (!arguments.has("last") && std::ranges::any_of(found.series, is_full)) {
    tell(fmt::format("only the last {} runs were read; --last 0 reads all", request.most_points));
  }
  return exit_ok;
}

}  // namespace

Command history_command() {
  return {
      .name = "history",
      .operands = "[KERNEL]",
      .summary =
          "Show a kernel's times over all campaigns, with step changes marked.\nA series is one "
          "variant, input and launch shape on one model of device.",
      .examples = R"(ksweep history pi
ksweep history triangles --device H200 --set graph=kron:20 --in branch=main
ksweep history --steps --last 0)",
      .options = with_filter_options(
          {{"in", "CAMPAIGNS", "only these: a tag, an experiment, or what `compare` takes"},
           {"steps", nullptr, "only the series that have a step"},
           {"last", "N", "runs of each series (50 in a table; 0 for all)"},
           {"top", "N", "series (20 in a table; 0 for all)"},
           threshold_option,
           format_option}),
      .most_operands = 1,
      .run = history};
}

}  // namespace ksweep
