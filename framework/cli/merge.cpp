#include "store/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "store/database.hpp"
#include "store/dump.hpp"
#include "store/tally.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

bool is_gzipped(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return file.get() == 0x1F && file.get() == 0x8B;
}

int merge_all(const Arguments& arguments) {
  const std::string target_path = database_path(arguments);
  TextList sources;
  std::map<std::string, Connection> dumps;
  for (const std::string& path : arguments.operands) {
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) {
      throw UsageError(fmt::format("there is no file '{}'; nothing was merged", path));
    }
    if (!std::filesystem::is_regular_file(path, ignored) || is_gzipped(path)) {
      throw UsageError(
          fmt::format("{} is not a plain file; unpack or save the database or dump, and name that. "
                      "Nothing was merged",
                      path));
    }
    const bool is_empty_dump = path.ends_with(".dump") && std::filesystem::is_empty(path, ignored);
    if (is_dump(path) || is_empty_dump) {
      dumps.emplace(path, read_dump(path));
      sources.push_back(path);
      continue;
    }
    // A pattern such as *.db often takes in the target, or the file of a job that died at once.
    if (std::filesystem::equivalent(path, target_path, ignored) || !database_exists(path)) {
      tell(fmt::format("{} has nothing to add", path));
      continue;
    }
    open_for_reading(path);
    sources.push_back(path);
  }
  const Connection target = open_for_writing(target_path);
  int status = exit_ok;
  const TextList known_missplit = missplit_campaigns(target);
  for (const std::string& path : sources) {
    const Merged merged =
        merge(dumps.contains(path) ? dumps.at(path) : open_for_reading(path), target);
    fmt::print("{}: added {} and {}; {} there already\n", printable(path),
               plural(merged.trials, "trial"), plural(merged.campaigns, "campaign"),
               plural(merged.known_trials, "trial"));
    report_conflicts(path, merged.conflicts, tell);
    if (!merged.conflicts.empty()) status = exit_failed;
  }
  for (const std::string& id : missplit_campaigns(target)) {
    if (std::ranges::count(known_missplit, id) != 0) continue;
    tell(
        fmt::format("campaign {} is incomplete: {}. Run all its shards again, with one build and "
                    "the same files",
                    id, gaps_in(target, id)));
    status = exit_failed;
  }
  return status;
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .operands = "SOURCE...",
          .summary =
              "Add other databases, or dumps from `export`, to the database.\nNeither order nor "
              "repetition "
              "matters, and the shards of a campaign become one campaign.",
          .examples =
              "ksweep merge shard-*.db\nksweep merge colab.db cluster.db --db all.db\nksweep merge "
              "published.dump",
          .least_operands = 1,
          .most_operands = SIZE_MAX,
          .run = merge_all};
}

}  // namespace ksweep
