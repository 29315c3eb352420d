#include <fmt/core.h>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "report/html/page.hpp"
#include "store/database.hpp"
#include "store/output_file.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

html::ReportOptions options_from(const Arguments& arguments) {
  const auto limit = [&](const char* name, std::size_t usual) {
    const std::size_t count = count_option(arguments, name, usual);
    return count == 0 ? SIZE_MAX : count;
  };
  const html::ReportOptions usual;
  html::ReportOptions options{.baseline = arguments.one("baseline").value_or(""),
                              .top = limit("top", usual.top),
                              .charts = limit("charts", usual.charts)};
  if (options.top == 1) throw UsageError("--top 1 leaves nothing to compare; give 2 or more, or 0");
  return options;
}

// Every name is checked before any file is written. The page may go into the charts' new folder.
void write_files(const html::Report& report, const std::optional<std::string>& output,
                 const std::optional<std::string>& folder) {
  std::vector<std::pair<OutputFile, std::string_view>> files;
  if (folder) {
    make_output_folder(*folder);
    for (const html::SvgFile& chart : report.charts) {
      files.emplace_back(OutputFile(std::filesystem::path(*folder) / chart.name), chart.text);
    }
  }
  if (output && output != "-") files.emplace_back(OutputFile(*output), report.page);
  for (const auto& [file, text] : files) file.write(text);
  if (output == "-") std::fwrite(report.page.data(), 1, report.page.size(), stdout);
}

int report(const Arguments& arguments) {
  const std::optional<std::string> output = arguments.one("output");
  const std::optional<std::string> folder = arguments.one("svg");
  if (!output && !folder) {
    throw UsageError("name the report's file with --output FILE.html, or a folder with --svg");
  }

  const html::ReportOptions options = options_from(arguments);

  const Connection database = open_for_reading(database_path(arguments));
  const std::string selector = arguments.operands.empty() ? "latest" : arguments.operands[0];
  // One snapshot, though a campaign may be running.
  database.execute("BEGIN");
  const html::Report made = html::make_report(database, select_trials(database, selector), options);
  database.execute("COMMIT");

  write_files(made, output, folder);
  TextList places{output == "-" ? "standard output" : output.value_or(""), folder.value_or("")};
  std::erase(places, "");
  tell(fmt::format(
      "wrote {} of campaign {} to {}{}", plural(made.charts.size(), "chart"), made.campaign_id,
      join(places, " and "),
      made.left_out > 0 ? fmt::format("; --charts 0 draws {} more", made.left_out) : ""));
  return exit_ok;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .operands = "[CAMPAIGN]",
      .summary =
          "Draw a campaign as one HTML page, or as SVG files for slides.\nCAMPAIGN is an id, a tag "
          "or latest (the default); latest,kernel=pi narrows it.",
      .examples = R"(ksweep report --output report.html
ksweep report nightly --output report.html --baseline scalar,threads=1
ksweep report latest,kernel=pi --svg slides --top 6)",
      .options = {{"output,o", "FILE.html", "the page; - is standard output"},
                  {"svg", "DIR", "write each chart as an SVG file in this folder"},
                  {"baseline", "WHAT",
                   "what speed-ups are over: a variant, or terms such as device=cpu,threads=1 "
                   "(else the slowest variant)"},
                  {"top", "N", "the most rows or lines in a chart (10; 0 for all)"},
                  {"charts", "N", "the most charts of one kind (12; 0 for all)"}},
      .most_operands = 1,
      .run = report};
}

}  // namespace ksweep
