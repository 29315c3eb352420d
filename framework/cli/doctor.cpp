#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "cli/common.hpp"
#include "runner/diagnosis.hpp"
#include "runner/discovery.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::array level_names{"ok", "note", "FAULT"};

Diagnosis diagnose_plugins(const Arguments& arguments) {
  TextList warnings;
  const Catalog catalog = Scout().find_plugins(arguments.all("plugin-dir"), warnings);
  Diagnosis findings{{Finding::Level::ok, "plugins", plural(catalog.size(), "plugin") + " loaded"}};
  if (catalog.empty()) {
    findings = {{Finding::Level::fault, "plugins", "none was found",
                 "install ksweep whole, or use --plugin-dir"}};
  }
  for (const std::string& warning : warnings) {
    findings.push_back(
        {Finding::Level::fault, "plugins", warning, "mend that file, or move it away"});
  }
  return findings;
}

void print_findings(const Diagnosis& findings, Format format) {
  TableWriter table(stdout, format, {"level", "check", "detail", "remedy"});
  for (const Finding& finding : findings) {
    const char* level = level_names.at(static_cast<std::size_t>(finding.level));
    if (format != Format::table) {
      table.add({level, finding.topic, finding.detail, finding.remedy});
      continue;
    }
    fmt::print("{:<7}{:<14}{}\n", level, finding.topic, printable(finding.detail));
    if (!finding.remedy.empty()) fmt::print("{:<21}-> {}\n", "", printable(finding.remedy));
  }
  if (format != Format::table) table.finish();
}

int doctor(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const Machine machine = survey_machine(true).machine;
  const bool on_colab =
      std::getenv("COLAB_RELEASE_TAG") != nullptr || std::getenv("COLAB_GPU") != nullptr;
  Diagnosis findings{{Finding::Level::ok, "ksweep", version_and_build()}};
  for (const Diagnosis& part :
       {diagnose_gpus(machine, built_architectures(), on_colab),
        diagnose_toolkits(find_toolkits(), machine), diagnose_plugins(arguments),
        diagnose_profilers(), diagnose_mpi(machine), diagnose_database(database_path(arguments))}) {
    findings.insert(findings.end(), part.begin(), part.end());
  }
  findings.push_back(try_device(machine.cpu));
  for (const DeviceInfo& gpu : machine.gpus) findings.push_back(try_device(gpu));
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
              "toolkits, architecture, plugins, profilers, MPI and the database,\nand runs a "
              "small kernel on each device. The exit status is 1 if there is a fault.",
          .examples =
              "ksweep doctor\nksweep doctor --plugin-dir stencil/build --db /scratch/results.db",
          .options = {format_option},
          .run = doctor};
}

}  // namespace ksweep
