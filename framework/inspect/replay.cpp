#include "inspect/replay.hpp"

#include "runner/worker_process.hpp"
#include "store/database.hpp"

namespace ksweep {
namespace {

constexpr const char* replay_database = "replay.db";

}  // namespace

TextList Replay::command() const {
  TextList command{program_directory() / "ksweep",
                   "rerun",
                   request_.trial_id,
                   "--db",
                   request_.database,
                   "--into",
                   file(replay_database),
                   "--samples=1",
                   "--warmup=0",
                   "--timer=events",
                   "--timeout=24h",
                   "--quiet"};
  for (const std::string& folder : request_.plugin_folders)
    command.push_back("--plugin-dir=" + folder);
  for (const std::string& device : request_.devices) command.push_back("--device=" + device);
  return command;
}

std::optional<Replayed> Replay::result() const {
  if (!database_exists(file(replay_database))) return std::nullopt;
  Statement row = open_for_reading(file(replay_database))
                      .prepare("SELECT status, message, plugin_hash, device_name FROM results");
  if (!row.step()) return std::nullopt;
  return Replayed{{status_named(row.text(0)), row.text(1)}, row.text(2), row.text(3)};
}

}  // namespace ksweep
