#include "inspect/profiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "support/capture.hpp"
#include "support/text.hpp"
#include "support/toolkits.hpp"

namespace ksweep {
namespace {

// GPUs of sm_120 have other names for these, and those that share the host's memory have none.
constexpr const char* dram_metrics = R"(regex:^dram__bytes_(op_)?(read|write)\.sum$)";

TextList metrics_of(const ProfilerRequest& request, const TextList& of_dram) {
  TextList metrics{"gpu__time_duration.sum", "sm__throughput.avg.pct_of_peak_sustained_elapsed",
                   "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"};
  metrics.insert(metrics.end(), of_dram.begin(), of_dram.end());
  metrics.insert(
      metrics.end(),
      {"l1tex__t_sector_hit_rate.pct", "lts__t_sector_hit_rate.pct",
       "sm__warps_active.avg.pct_of_peak_sustained_active", "smsp__inst_executed.sum",
       "smsp__thread_inst_executed_per_inst_executed.ratio", "launch__registers_per_thread"});
  for (const std::string& metric : request.metrics) {
    if (std::ranges::count(metrics, metric) == 0) metrics.push_back(metric);
  }
  return metrics;
}

std::string tool_path(const std::string& tool) {
  if (const std::optional<std::string> path = find_cuda_tool(tool)) return *path;
  throw UsageError(fmt::format("{} is not installed, or not on the PATH; it comes with Nsight {}",
                               tool, tool == "ncu" ? "Compute" : "Systems"));
}

// Both tools take % for the start of a placeholder.
std::string report_pattern(const ProfilerRequest& request) {
  return join(split(request.report, '%'), "%%");
}

bool has_flag(const ProfilerRequest& request, const std::string& name) {
  return std::ranges::any_of(request.flags, [&](const std::string& flag) {
    return flag == name || flag.starts_with(name + "=");
  });
}

TextList ncu_flags(const ProfilerRequest& request) {
  TextList flags{"--nvtx",
                 "--nvtx-include",
                 "run/",
                 "--metrics",
                 join(metrics_of(request, {dram_metrics}), ","),
                 "--force-overwrite",
                 "--export",
                 report_pattern(request)};
  // ncu refuses an option that is given twice.
  const auto unless_given = [&](const char* name, const char* value) {
    if (!has_flag(request, name)) flags.insert(flags.end(), {name, value});
  };
  unless_given("--target-processes", "all");
  // The trial runs again if its time is in doubt, or if its energy is measured.
  unless_given("--range-filter", "::1");
  unless_given("--clock-control", "none");
  unless_given("--cache-control", request.keeps_caches ? "none" : "all");
  // A report that someone will open needs the usual sections too.
  if (request.keeps_report && !has_flag(request, "--section")) unless_given("--set", "basic");
  return flags;
}

TextList csv_fields(const std::string& line) {
  const boost::tokenizer<boost::escaped_list_separator<char>> fields(line, {"", ",", "\""});
  return {fields.begin(), fields.end()};
}

struct Column {
  std::size_t index;
  std::string metric;  // as it is stored
};

// A name that lacks its suffix stands for all of them, as it does for ncu.
std::vector<Column> columns_of(const std::string& metric, const TextList& names) {
  constexpr std::string_view dram = "dram__bytes_";
  TextList spellings{metric};
  if (metric.starts_with(dram)) spellings.push_back(std::string(metric).insert(dram.size(), "op_"));
  const auto found = std::ranges::find_first_of(names, spellings);
  if (found != names.end()) return {{static_cast<std::size_t>(found - names.begin()), metric}};
  std::vector<Column> columns;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].starts_with(metric + ".")) columns.push_back({i, names[i]});
  }
  return columns;
}

// Without repeats.
std::vector<Column> wanted_columns(const ProfilerRequest& request, const TextList& names) {
  std::vector<Column> columns;
  for (const std::string& metric :
       metrics_of(request, {"dram__bytes_read.sum", "dram__bytes_write.sum"})) {
    for (const Column& column : columns_of(metric, names)) {
      if (std::ranges::count(columns, column.metric, &Column::metric) == 0)
        columns.push_back(column);
    }
  }
  return columns;
}

// It has a row of names, a row of units, and then a row for each launch.
std::vector<TextList> raw_page(const ProfilerRequest& request) {
  // ncu writes numbers as the locale does, and 31,02 could be taken for 3102.
  const Captured page =
      run_to_end({.arguments = {tool_path("ncu"), "--import", request.report, "--csv", "--page",
                                "raw", "--print-units", "base"},
                  .settings = {"LC_ALL=C"}},
                 {});
  std::vector<TextList> rows;
  for (const std::string& line : split(page.output, '\n')) {
    if (line.starts_with('"')) rows.push_back(csv_fields(line));
  }
  return rows;
}

}  // namespace

int run_profiler(const ProfilerRequest& request, const TextList& command) {
  TextList whole{tool_path(request.tool)};
  const TextList own_flags = request.tool == "ncu" ? ncu_flags(request)
                                                   : TextList{"profile", "--force-overwrite=true",
                                                              "--output", report_pattern(request)};
  for (const TextList* part : {&own_flags, &request.flags, &command}) {
    whole.insert(whole.end(), part->begin(), part->end());
  }
  const Captured run = capture(whole, Errors::shown);
  std::fputs(run.output.c_str(), stderr);
  return run.status;
}

std::string report_extension(const ProfilerRequest& request) { return "." + request.tool + "-rep"; }

std::vector<Counter> read_counters(const ProfilerRequest& request) {
  const std::vector<TextList> rows = raw_page(request);
  if (rows.empty()) return {};
  const auto cell = [&](std::size_t row, std::size_t column) {
    return column < rows[row].size() ? rows[row][column] : "";
  };
  const std::size_t function = std::ranges::find(rows[0], "Kernel Name") - rows[0].begin();
  const std::vector<Column> columns = wanted_columns(request, rows[0]);
  std::vector<Counter> counters;
  for (std::size_t row = 2; row < rows.size(); ++row) {
    for (const auto& [column, metric] : columns) {
      std::string digits = cell(row, column);
      std::erase(digits, ',');  // between thousands
      if (const std::optional<double> value = to_real(digits)) {
        counters.push_back({static_cast<std::int64_t>(row - 2), cell(row, function), metric, *value,
                            cell(1, column)});
      }
    }
  }
  return counters;
}

}  // namespace ksweep
