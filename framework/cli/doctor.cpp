#include <fmt/core.h>

#include <array>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "inspect/diagnosis.hpp"
#include "report/screen.hpp"

namespace ksweep {
namespace {

constexpr std::array level_names{"ok", "note", "FAULT"};

void print_findings(const Diagnosis& findings, Format format) {
  TableWriter table(stdout, format, {"level", "check", "detail", "remedy"});
  for (const Finding& finding : findings) {
    const char* level = level_names.at(static_cast<std::size_t>(finding.level));
    if (format != Format::table) {
      table.add({level, finding.topic, finding.detail, finding.remedy});
      continue;
    }
    const std::size_t width = screen_width(stdout);
    print_labelled(stdout, fmt::format("{:<7}{:<14}", level, finding.topic), finding.detail, width);
    if (!finding.remedy.empty())
      print_labelled(stdout, fmt::format("{:<21}-> ", ""), finding.remedy, width);
  }
  if (format != Format::table) table.finish();
}

int doctor(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const Diagnosis findings = diagnose({.version = version_and_build(),
                                       .architectures = built_architectures(),
                                       .plugin_folders = arguments.all("plugin-dir"),
                                       .database = database_path(arguments)});
  print_findings(findings, format);
  return std::ranges::count(findings, Finding::Level::fault, &Finding::level) == 0 ? exit_ok
                                                                                   : exit_failed;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .operands = "",
          .summary =
              "Check this machine and name the remedy for each fault.\nIt covers the driver, "
              "toolkits, architecture, plugins, profilers, MPI and the database, and runs a small "
              "kernel on each device. The exit status is 1 if there is a fault.",
          .examples =
              "ksweep doctor\nksweep doctor --plugin-dir stencil/build --db /scratch/results.db",
          .options = {format_option},
          .run = doctor};
}

}  // namespace ksweep
