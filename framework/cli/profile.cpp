#include <fmt/core.h>

#include <filesystem>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "core/json.hpp"
#include "inspect/profiler.hpp"
#include "inspect/replay.hpp"
#include "store/database.hpp"
#include "store/lookup.hpp"
#include "store/output_file.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

ProfilerRequest read_profiler_request(const Arguments& arguments) {
  ProfilerRequest request{.tool = arguments.one("tool").value_or("ncu"),
                          .keeps_report = arguments.has("output"),
                          .flags = {arguments.operands.begin() + 1, arguments.operands.end()}};
  if (request.tool != "ncu" && request.tool != "nsys") {
    throw UsageError(
        fmt::format("unknown tool '{}'; {}", request.tool, suggest(request.tool, {"ncu", "nsys"})));
  }
  if (request.tool == "nsys" && !request.keeps_report) {
    throw UsageError("nsys gives only a report, so name a file for it with --output");
  }
  if (arguments.has("metrics")) request.metrics = split(join(arguments.all("metrics"), ","), ',');
  if (std::ranges::count(request.flags, "--metrics") != 0) {
    throw UsageError("give --metrics before the --, so that those counters are stored too");
  }
  return request;
}

fs::path report_destination(const Arguments& arguments, const ProfilerRequest& request) {
  const std::string extension = report_extension(request);
  const std::string output = *arguments.one("output");
  fs::path file = fs::absolute(output.ends_with(extension) ? output : output + extension);
  if (std::error_code ignored; !fs::is_directory(file.parent_path(), ignored)) {
    throw UsageError(fmt::format("--output: there is no folder {}", file.parent_path().string()));
  }
  return file;
}

void name_missing_metrics(const ProfilerRequest& request, const std::vector<Counter>& counters) {
  for (const std::string& name : request.metrics) {
    const auto is_it = [&](const Counter& counter) { return counter.metric.starts_with(name); };
    if (counters.empty() || std::ranges::any_of(counters, is_it)) continue;
    tell(fmt::format("no counter named '{}' is stored; `ncu --query-metrics` lists the names",
                     name));
  }
}

int store_and_print(const Arguments& arguments, const TrialRecipe& trial,
                    std::vector<Counter> counters, const std::optional<Replayed>& replayed) {
  if (counters.empty() || !replayed) {
    tell(
        "ncu gave no counters. If it says ERR_NVGPUCTRPERM, run as root or ask the administrator "
        "to open the GPU's counters to users");
    return exit_failed;
  }
  const ProfileRecord profile{trial.id, replayed->plugin_hash, replayed->device_name,
                              std::move(counters)};
  store_profile(open_for_writing(database_path(arguments)), profile);
  TableWriter table(stdout, chosen_format(arguments),
                    {"launch", "metric", "value", "unit", "function"});
  table.fit({.shared = {"function"}});
  for (const Counter& counter : profile.counters) {
    table.add({counter.launch, counter.metric, counter.value, counter.unit, counter.function});
  }
  table.finish();
  return exit_ok;
}

int profile(const Arguments& arguments) {
  chosen_format(arguments);
  ProfilerRequest request = read_profiler_request(arguments);
  const fs::path destination = request.keeps_report ? report_destination(arguments, request) : "";
  const auto kept = request.keeps_report ? std::optional(OutputFile(destination)) : std::nullopt;
  const TrialRecipe trial =
      recipe_of(open_for_reading(database_path(arguments)), arguments.operands[0]);
  if (request.tool == "ncu" && trial.device == "cpu") {
    throw UsageError(fmt::format(
        "trial {} ran on the CPU, and ncu profiles GPU kernels; use --tool nsys", trial.id));
  }

  const Replay replay(
      {trial.id, database_path(arguments), arguments.all("plugin-dir"), arguments.all("device")});
  // With no extension, each version of ncu chooses its own.
  request.report = replay.file("report" + report_extension(request));
  request.keeps_caches = to_text(values_from_json(trial.measure_json)["cache"]) == "hot";
  const int status = run_profiler(request, replay.command());
  if (const auto report = kept ? read_file(request.report) : std::nullopt) {
    kept->write(*report);
    tell("the report is in " + destination.string());
  }
  if (status != 0) {
    tell(fmt::format("{} ended with status {}, for the reason above, so nothing was stored",
                     request.tool, status));
    return status == exit_usage ? exit_usage : exit_failed;
  }
  if (request.tool == "nsys") return exit_ok;
  std::vector<Counter> counters = read_counters(request);
  name_missing_metrics(request, counters);
  return store_and_print(arguments, trial, std::move(counters), replay.result());
}

}  // namespace

Command profile_command() {
  return {.name = "profile",
          .operands = "TRIAL [-- PROFILER FLAGS...]",
          .summary =
              "Replay a stored trial once under ncu or nsys.\nncu's main counters are stored "
              "in the view counters; the profiled times are not stored.",
          .examples = R"(ksweep profile 3fa85f64
ksweep profile 3fa85f64 --output tuned -- --set full
ksweep profile 3fa85f64 --tool nsys --output timeline)",
          .options = {{"tool", "TOOL", "ncu (the default) or nsys"},
                      {"output,o", "FILE", "save the profiler's report"},
                      {"metrics", "NAMES", "more of ncu's counters to store", true},
                      {"device", "D", "replay it on another device"},
                      format_option},
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .run = profile};
}

}  // namespace ksweep
