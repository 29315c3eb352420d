#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "cli/campaign_choice.hpp"
#include "cli/common.hpp"
#include "core/errors.hpp"
#include "report/html/page.hpp"
#include "report/html/render.hpp"
#include "store/database.hpp"
#include "store/output_file.hpp"

namespace ksweep {
namespace {

using Figures = std::vector<html::Figure>;

constexpr std::array picture_formats{"svg", "pdf", "png"};
constexpr std::size_t least_chart_width = 320;
constexpr std::size_t most_chart_width = 4000;

std::size_t limit_option(const Arguments& arguments, const char* name, std::size_t usual) {
  const std::size_t count = count_option(arguments, name, usual);
  return count == 0 ? SIZE_MAX : count;
}

double width_option(const Arguments& arguments) {
  const std::size_t width = count_option(arguments, "width", html::usual_width);
  if (width >= least_chart_width && width <= most_chart_width) return width;
  throw UsageError(
      fmt::format("--width takes {} to {} pixels", least_chart_width, most_chart_width));
}

// In lower case, without the dot.
std::string extension_of(const std::string& path) {
  return boost::algorithm::to_lower_copy(
      std::filesystem::path(path).extension().string().erase(0, 1));
}

// "html" or one of the picture formats; empty without --output.
std::string output_format(const Arguments& arguments) {
  const std::optional<std::string> output = arguments.one("output");
  if (!output) return "";
  std::string extension = extension_of(*output);
  if (extension.empty() || extension == "html" || extension == "htm") return "html";
  if (std::ranges::count(picture_formats, extension) == 0) {
    const OutputFile writable(*output);  // it may have a graver objection
    throw UsageError(fmt::format(
        "cannot write '{}': a report is .html, .pdf, .png or .svg. For tables, use `ksweep show "
        "--format markdown` or `--format latex`",
        *output));
  }
  html::require_renderer(extension);
  return extension;
}

// The formats of which each chart is wanted as a file.
TextList folder_formats(const Arguments& arguments) {
  TextList formats;
  for (const char* format : picture_formats) {
    const std::optional<std::string> folder = arguments.one(format);
    if (!folder) continue;
    if (extension_of(*folder) == format && !std::filesystem::is_directory(*folder)) {
      throw UsageError(
          fmt::format("--{} takes a folder; for one file, use --output {}", format, *folder));
    }
    html::require_renderer(format);
    formats.emplace_back(format);
  }
  return formats;
}

void retitle(Figures& figures, const std::string& title) {
  if (figures.size() > 1 && !title.empty()) {
    throw UsageError(fmt::format(
        "--title '{}' would go on {}; choose one with --chart, whose names --list gives", title,
        plural(figures.size(), "chart")));
  }
  for (html::Figure& figure : figures) figure.title = title;
}

// Those of --chart, in its order, or else all. Without --chart, a page takes the title for itself.
Figures chosen_figures(const std::vector<html::Section>& sections, const Arguments& arguments,
                       bool has_page) {
  const TextList names = arguments.all("chart");
  const TextList titles = arguments.all("title");
  if (titles.size() > 1 && titles.size() != names.size())
    throw UsageError("give one --title for each --chart, in the same order");
  Figures figures = names.empty() ? html::figures_in(sections) : Figures();
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Figures named = html::figures_named(sections, names[i]);
    if (titles.size() > 1) retitle(named, titles[i]);
    for (html::Figure& figure : named) {
      if (taken.insert(figure.name).second) figures.push_back(std::move(figure));
    }
  }
  if (titles.size() == 1 && (!names.empty() || !has_page || titles[0].empty()))
    retitle(figures, titles[0]);
  return figures;
}

void require_count_for(const std::string& format, std::size_t charts) {
  if (format.empty() || format == "html" || charts == 1 || (format == "pdf" && charts > 1)) return;
  if (charts == 0) {
    throw UsageError(
        "there is no chart to draw, as when no trial has a time; a report in .html says why");
  }
  throw UsageError(fmt::format(
      "a .{0} file holds one chart, and there are {1}. Choose one with --chart, whose names --list "
      "gives, or write them all with --{0} DIR or --output FILE.pdf",
      format, charts));
}

// Every name is checked and every picture made before any file is written. The page may go into
// the charts' new folder.
void write_files(const Figures& figures, const std::string& page, const Arguments& arguments) {
  const TextList formats = folder_formats(arguments);
  const std::string format = output_format(arguments);
  std::vector<html::Chart> charts;
  if (!formats.empty() || format != "html") {
    for (const html::Figure& figure : figures)
      charts.push_back(figure.draw({figure.title, width_option(arguments)}));
  }
  std::vector<std::pair<OutputFile, std::string>> files;
  for (const std::string& extension : formats) {
    const std::filesystem::path folder = *arguments.one(extension);
    make_output_folder(folder);
    for (std::size_t i = 0; i < charts.size(); ++i) {
      files.emplace_back(OutputFile(folder / (figures[i].name + "." + extension)),
                         html::render({&charts[i], 1}, extension));
    }
  }
  const std::optional<std::string> output = arguments.one("output");
  if (output && output != "-") {
    OutputFile file(*output);
    files.emplace_back(std::move(file), format == "html" ? page : html::render(charts, format));
  }
  for (const auto& [file, bytes] : files) file.write(bytes);
  if (output == "-") std::fwrite(page.data(), 1, page.size(), stdout);
}

void tell_written(const TextList& campaign_ids, const std::vector<html::Section>& sections,
                  std::size_t charts, const Arguments& arguments) {
  TextList places = arguments.all("output");
  if (places == TextList{"-"}) places = {"standard output"};
  for (const std::string& format : folder_formats(arguments))
    places.push_back(*arguments.one(format));
  std::size_t left_out = 0;
  for (const html::Section& section : sections) left_out += section.left_out;
  tell(fmt::format("wrote {} of campaign{} {} to {}{}", plural(charts, "chart"),
                   campaign_ids.size() > 1 ? "s" : "", join(campaign_ids, ", "),
                   join(places, " and "),
                   left_out > 0 ? fmt::format("; --charts 0 draws {} more", left_out) : ""));
}

int report(const Arguments& arguments) {
  const std::string format = output_format(arguments);
  const bool writes = !folder_formats(arguments).empty() || !format.empty();
  if (!writes && !arguments.has("list")) {
    throw UsageError(
        "name the report's file with --output FILE.html or FILE.pdf, or a folder with --svg");
  }
  if (arguments.has("list") && arguments.one("output") == "-")
    throw UsageError("--list and --output - would share standard output; give one of them");
  const double width = width_option(arguments);
  const std::size_t top = limit_option(arguments, "top", 10);
  if (top == 1) throw UsageError("--top 1 leaves nothing to compare; give 2 or more, or 0");
  // Any chart can be named, even one for which the page would have no room.
  const std::size_t most_charts =
      limit_option(arguments, "charts", arguments.has("chart") || !writes ? 0 : 12);

  const Connection database = open_for_reading(database_path(arguments));
  // One snapshot, though a campaign may be running.
  database.execute("BEGIN");
  const Selection selection =
      select_trials(database, arguments.operands.empty() ? "latest" : arguments.operands[0]);
  const TextList ids = chosen_campaigns(selection, arguments);
  const html::Study study(
      database,
      read_standings(database, ids, selection.trials, arguments.one("baseline").value_or("")),
      arguments.has("baseline"), top);
  std::vector<html::Section> sections = html::sections_of(study, most_charts);
  const Figures figures = chosen_figures(sections, arguments, format == "html");
  if (arguments.has("list")) {
    for (const html::Figure& figure : figures) fmt::print("{}\n", figure.name);
  }
  if (!writes) return exit_ok;
  require_count_for(format, figures.size());
  const std::optional<std::string> title = arguments.one("title");
  if (arguments.has("chart") || title == "") html::keep_only(sections, figures);
  const std::string heading = arguments.has("chart") ? "" : title.value_or("");
  write_files(figures, format == "html" ? html::make_page(study, sections, heading, width) : "",
              arguments);
  database.execute("COMMIT");
  tell_written(ids, sections, figures.size(), arguments);
  return exit_ok;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .operands = "[CAMPAIGNS]",
      .summary =
          "Draw campaigns as an HTML page, a PDF, or a file for each chart.\nCAMPAIGNS is an id, a "
          "tag or latest (the default). A+B draws both together, and latest,kernel=pi narrows it.",
      .examples = R"(ksweep report --output report.html
ksweep report baseline+tuned --output study.pdf --baseline scalar,threads=1
ksweep report latest,kernel=pi --svg slides --top 6
ksweep report --list
ksweep report --chart ranking-pi --title "Pi on an H200" --width 480 -o pi.png)",
      .options = {{"output,o", "FILE",
                   ".html (- is standard output), .pdf, or one chart as .png or .svg"},
                  {"svg", "DIR", "write each chart as an SVG file in this folder"},
                  {"pdf", "DIR", "the same as PDF"},
                  {"png", "DIR", "the same as PNG"},
                  {"list,l", nullptr, "print the charts' names"},
                  {"chart", "NAME", "only this chart, or those with this in their names", true},
                  {"title", "TEXT", "of each --chart in turn, or else of the page; '' for none",
                   true},
                  {"width", "N", "of a chart in pixels (960); 480 suits a paper's column"},
                  all_campaigns_option,
                  baseline_option,
                  {"top", "N", "the most rows or lines in a chart (10; 0 for all)"},
                  {"charts", "N", "the most charts of one kind (12; 0 for all)"}},
      .most_operands = 1,
      .run = report};
}

}  // namespace ksweep
