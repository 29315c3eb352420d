#include "report/export.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "cli/common.hpp"
#include "cli/filters.hpp"
#include "core/errors.hpp"
#include "store/database.hpp"

namespace ksweep {
namespace {

Format export_format(const Arguments& arguments) {
  const bool names_json = arguments.one("output").value_or("").ends_with(".json");
  const Format format = parse_format(arguments.one("format").value_or(names_json ? "json" : "csv"));
  if (format != Format::table) return format;
  throw UsageError("export writes csv, json or markdown; for a table use `ksweep show` or `query`");
}

void export_to_file(const std::string& path, Format format, const Connection& database,
                    const ExportRequest& request) {
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    std::error_code missing;
    if (!std::filesystem::equivalent(path, database.path() + suffix, missing)) continue;
    throw UsageError(fmt::format("{} is the database itself; give another name to --output", path));
  }
  const auto problem = [&] {
    return fmt::format("cannot write {}: {}", path, std::strerror(errno));
  };
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "we"), std::fclose);
  if (!file) throw UsageError(problem());
  export_rows(file.get(), format, database, request);
  if (std::ferror(file.get()) != 0 || std::fclose(file.release()) != 0) throw StoreError(problem());
}

int export_results(const Arguments& arguments) {
  const Format format = export_format(arguments);
  const Connection database = open_for_reading(database_path(arguments));
  ExportRequest request{.trials = chosen_trials(database, arguments),
                        .only_best = arguments.has("best"),
                        .with_provenance = arguments.has("provenance"),
                        .samples = arguments.has("samples"),
                        .phases = arguments.has("phases")};
  if (!arguments.operands.empty())
    request.trials.add(select_trials(database, arguments.operands[0]).trials);
  if (!arguments.has("superseded")) request.trials.add({"NOT superseded"});
  if (const std::string path = arguments.one("output").value_or("-"); path != "-") {
    export_to_file(path, format, database, request);
  } else {
    export_rows(stdout, format, database, request);
  }
  return exit_ok;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .operands = "[CAMPAIGNS]",
          .summary =
              "Write trials or raw samples as CSV or JSON.\nCAMPAIGNS is an id, a tag, latest, or "
              "anything else that `compare` takes; all if left out.",
          .examples = R"(ksweep export latest > trials.csv
ksweep export --kernel pi --samples --output samples.json
ksweep export branch=main --best --provenance)",
          .options = with_filter_options(
              {{"samples", nullptr, "a row for each sample, instead of one for each trial"},
               {"phases", nullptr, "the same for load, upload, prepare and the other phases"},
               {"best", nullptr, "only the trials of the view `best`"},
               {"provenance", nullptr, "add the columns of the view `provenance`"},
               {"superseded", nullptr, "also the trials that later ones replaced"},
               {"format", "FORMAT", "csv (the default), json or markdown"},
               {"output,o", "FILE", "instead of standard output; a name in .json selects JSON"}}),
          .most_operands = 1,
          .run = export_results};
}

}  // namespace ksweep
