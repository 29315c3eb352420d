#include "report/export.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <functional>

#include "cli/common.hpp"
#include "cli/filters.hpp"
#include "core/errors.hpp"
#include "store/database.hpp"
#include "store/dump.hpp"
#include "store/output_file.hpp"

namespace ksweep {
namespace {

using Write = std::function<void(std::FILE*)>;

std::string format_name(const Arguments& arguments) {
  const std::string path = arguments.one("output").value_or("");
  const char* by_name = path.ends_with(".json") ? "json" : path.ends_with(".dump") ? "dump" : "csv";
  std::string name = arguments.one("format").value_or(by_name);
  if (name == "csv" || name == "json" || name == "markdown" || name == "dump") return name;
  throw UsageError(
      "export writes csv, json, markdown or dump; for a table use `ksweep show` or `query`");
}

// A pipe, a device or a descriptor that the shell has opened cannot be replaced.
bool is_stream(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_other(path, absent) || path.starts_with("/dev/std") ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

void write_file(const std::string& path, const Write& write) {
  if (!is_stream(path)) return OutputFile(path).stream(write);
  const auto problem = [&] {
    return fmt::format("cannot write {}: {}", path, std::strerror(errno));
  };
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "ae"), std::fclose);
  if (!file) throw UsageError(problem());
  write(file.get());
  if (std::ferror(file.get()) != 0 || std::fclose(file.release()) != 0) throw StoreError(problem());
}

Write dump_writer(const Connection& database, const Condition& trials, const Arguments& arguments) {
  for (const char* option : {"samples", "phases", "best", "provenance"}) {
    if (!arguments.has(option)) continue;
    throw UsageError(
        fmt::format("a dump holds all that is stored of its trials; leave out --{}", option));
  }
  DumpRequest request{.anonymous = arguments.has("anonymous")};
  if (trials.sql != Condition{}.sql) request.trials = trials;
  return [=](std::FILE* out) { write_dump(out, database, request); };
}

Write row_writer(const Connection& database, Condition trials, Format format,
                 const Arguments& arguments) {
  if (arguments.has("anonymous")) {
    throw UsageError(
        "--anonymous needs --format dump; for other formats, merge such a dump into a "
        "new database and export that");
  }
  if (!arguments.has("superseded")) trials.add({"NOT superseded"});
  const ExportRequest request{.trials = trials,
                              .only_best = arguments.has("best"),
                              .with_provenance = arguments.has("provenance"),
                              .samples = arguments.has("samples"),
                              .phases = arguments.has("phases")};
  return [=](std::FILE* out) { export_rows(out, format, database, request); };
}

int export_results(const Arguments& arguments) {
  const std::string format = format_name(arguments);
  const Connection database = open_for_reading(database_path(arguments));
  Condition trials = chosen_trials(database, arguments);
  if (!arguments.operands.empty())
    trials.add(select_trials(database, arguments.operands[0]).trials);
  const Write write = format == "dump"
                          ? dump_writer(database, trials, arguments)
                          : row_writer(database, trials, parse_format(format), arguments);
  if (const std::string path = arguments.one("output").value_or("-"); path != "-") {
    write_file(path, write);
  } else {
    write(stdout);
  }
  return exit_ok;
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .operands = "[CAMPAIGNS]",
      .summary =
          "Write trials or samples as CSV, JSON or a dump that `merge` loads.\nCAMPAIGNS is an id, "
          "a tag, latest, or anything else that `compare` takes; all if left out.",
      .examples = R"(ksweep export latest > trials.csv
ksweep export --kernel pi --samples --output samples.json
ksweep export branch=main --best --provenance
ksweep export latest --anonymous --output published.dump)",
      .options = with_filter_options(
          {{"samples", nullptr, "a row for each sample, instead of one for each trial"},
           {"phases", nullptr, "the same for load, upload, prepare and the other phases"},
           {"best", nullptr, "only the trials of the view `best`"},
           {"provenance", nullptr, "add the columns of the view `provenance`"},
           {"superseded", nullptr, "also the trials that later ones replaced"},
           {"anonymous", nullptr,
            "leave host and user names, environment and folders out of a dump"},
           {"format", "FORMAT", "csv (the default), json, markdown or dump"},
           {"output,o", "FILE", "instead of standard output; .json or .dump selects the format"}}),
      .most_operands = 1,
      .run = export_results};
}

}  // namespace ksweep
