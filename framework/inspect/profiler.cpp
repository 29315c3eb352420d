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

TextList metrics_of(const ProfilerRequest& request) {
  TextList metrics{"gpu__time_duration.sum",
                   "sm__throughput.avg.pct_of_peak_sustained_elapsed",
                   "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
                   "dram__bytes_read.sum",
                   "dram__bytes_write.sum",
                   "l1tex__t_sector_hit_rate.pct",
                   "lts__t_sector_hit_rate.pct",
                   "sm__warps_active.avg.pct_of_peak_sustained_active",
                   "smsp__inst_executed.sum",
                   "smsp__thread_inst_executed_per_inst_executed.ratio",
                   "launch__registers_per_thread"};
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

// Only the timed region is profiled, and the clocks are left alone.
TextList ncu_flags(const ProfilerRequest& request) {
  TextList flags{"--clock-control",
                 "none",
                 "--target-processes",
                 "all",
                 "--nvtx",
                 "--nvtx-include",
                 "run/",
                 "--metrics",
                 join(metrics_of(request), ","),
                 "--force-overwrite",
                 "--export",
                 request.report};
  // A report that someone will open needs the usual sections too.
  const bool has_set = std::ranges::any_of(request.flags, [](const std::string& flag) {
    return flag.starts_with("--set") || flag.starts_with("--section");
  });
  if (request.keeps_report && !has_set) flags.insert(flags.end(), {"--set", "basic"});
  return flags;
}

TextList csv_fields(const std::string& line) {
  const boost::tokenizer<boost::escaped_list_separator<char>> fields(line, {"", ",", "\""});
  return {fields.begin(), fields.end()};
}

}  // namespace

int run_profiler(const ProfilerRequest& request, const TextList& command) {
  TextList whole{tool_path(request.tool)};
  const TextList own_flags = request.tool == "ncu" ? ncu_flags(request)
                                                   : TextList{"profile", "--force-overwrite=true",
                                                              "--output", request.report};
  for (const TextList* part : {&own_flags, &request.flags, &command}) {
    whole.insert(whole.end(), part->begin(), part->end());
  }
  const Captured run = capture(whole, Errors::shown);
  std::fputs(run.output.c_str(), stderr);
  return run.status;
}

std::string report_extension(const ProfilerRequest& request) { return "." + request.tool + "-rep"; }

std::string report_file(const ProfilerRequest& request) {
  return request.report + report_extension(request);
}

// The raw page has a row of names, a row of units, and then a row for each launch.
std::vector<Counter> read_counters(const ProfilerRequest& request) {
  const Captured page = capture({tool_path("ncu"), "--import", report_file(request), "--csv",
                                 "--page", "raw", "--print-units", "base"});
  std::vector<TextList> rows;
  for (const std::string& line : split(page.output, '\n')) {
    if (line.starts_with('"')) rows.push_back(csv_fields(line));
  }
  std::vector<Counter> counters;
  for (std::size_t row = 2; row < rows.size(); ++row) {
    const auto cell = [&](std::size_t of_row, const std::string& name) {
      const auto column =
          static_cast<std::size_t>(std::ranges::find(rows[0], name) - rows[0].begin());
      return column < rows[of_row].size() ? rows[of_row][column] : "";
    };
    for (const std::string& metric : metrics_of(request)) {
      std::string digits = cell(row, metric);
      std::erase(digits, ',');
      if (const std::optional<double> value = to_real(digits)) {
        counters.push_back({static_cast<std::int64_t>(row - 2), cell(row, "Kernel Name"), metric,
                            *value, cell(1, metric)});
      }
    }
  }
  return counters;
}

}  // namespace ksweep
