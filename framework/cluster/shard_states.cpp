#include "cluster/shard_states.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/errors.hpp"
#include "store/database.hpp"
#include "store/tally.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;
using ShardStage = ShardState::Stage;

// The message's remedy is for --db, and does not suit a shard.
std::string without_remedy(const std::string& message, const std::string& path) {
  return message.substr(0, message.find("; ", message.starts_with(path) ? path.size() : 0));
}

// 0 if the file is absent or can be read to its end. A failing disk can make it look lost or cut.
int read_error(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return errno == ENOENT ? 0 : errno;
  std::array<char, 1 << 16> chunk{};
  ssize_t count = 1;
  while (count > 0) count = read(file, chunk.data(), chunk.size());
  const int error = count < 0 ? errno : 0;
  close(file);
  return error;
}

// The database is the truth, since a job that is killed leaves its progress file behind the times.
void read_database(const Submission& submission, ShardState& state) {
  const std::string path = submission.shard_file(state.shard, "db");
  Tally found;
  try {
    if (database_exists(path)) {
      const Connection database = open_for_reading(path);
      require_intact(database);
      found = tally(database, submission.id);
    }
    if (state.progress && found.trials < state.progress->stored) {
      state.stage = ShardStage::damaged;
      state.fault = fmt::format("{} is gone, or has lost trials", path);
    }
  } catch (const NewerDatabase&) {
    throw;
  } catch (const DamagedDatabase& error) {
    state.stage = ShardStage::damaged;
    state.fault = without_remedy(error.what(), path);
  } catch (const UsageError& error) {
    state.stage = ShardStage::unreadable;
    state.fault = without_remedy(error.what(), path);
  }
  if (const int error = state.stage == ShardStage::damaged ? read_error(path) : 0; error != 0) {
    state.stage = ShardStage::unreadable;
    state.fault = fmt::format("{}: {}", path, std::strerror(error));
  }
  if (state.stage == ShardStage::unreadable) return;
  if (!state.progress && found.trials == 0) return;
  if (!state.progress) state.progress.emplace();
  state.progress->stored = found.trials;
  state.progress->failed = found.failed;
}

// Before 25.05 they start with "slurmstepd: ", and since then with the time in brackets.
bool is_from_slurm(const std::string& line) {
  const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
  return has("slurmstepd") || has("] error: *** ") || (line.starts_with('[') && has("] error: "));
}

// Slurm's own last words, as "CANCELLED ... DUE TO TIME LIMIT", come before ksweep's closing table.
std::string last_words(const std::string& log) {
  std::string last;
  std::string from_slurm;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("shard ") && line.find("not requeuing") == std::string::npos) {
      from_slurm.clear();
    }
    if (is_from_slurm(line)) {
      const std::size_t reason = line.find(" *** REASON: ");  // adds to the line before
      if (reason == std::string::npos) from_slurm.clear();
      from_slurm += line.substr(reason == std::string::npos ? 0 : reason);
    }
    if (!trim(line).empty()) last = line;
  }
  return from_slurm.empty() ? last : from_slurm;
}

}  // namespace

std::string ShardState::name() const {
  if (stage == ShardStage::unreadable) return "unreadable";
  if (!job)
    return stage == ShardStage::finished  ? "finished"
           : stage == ShardStage::damaged ? "damaged"
                                          : "stopped";
  return boost::algorithm::to_lower_copy(job->state);
}

std::vector<QueuedJob> jobs_of(const Submission& submission, std::vector<QueuedJob> queue) {
  std::erase_if(queue, [&](const QueuedJob& job) {
    return job.name != (job.shard ? submission.shard_job_name() : submission.merge_job_name());
  });
  return queue;
}

std::vector<ShardState> shard_states(const Submission& submission,
                                     const std::vector<QueuedJob>& jobs) {
  std::vector<ShardState> states(submission.shards);
  for (const QueuedJob& job : jobs) {
    if (job.shard && *job.shard < states.size()) states[*job.shard].job = job;
  }
  for (std::size_t shard = 0; ShardState & state : states) {
    state.shard = shard++;
    state.progress = read_progress(submission, state.shard);
    state.stage = state.job                                                ? ShardStage::queued
                  : fs::exists(submission.shard_file(state.shard, "done")) ? ShardStage::finished
                                                                           : ShardStage::stopped;
    if (!state.job) read_database(submission, state);
  }
  return states;
}

std::string explain(const Submission& submission, const ShardState& state) {
  if (state.job) return state.job->state == "PENDING" ? state.job->place : "";
  if (state.stage != ShardStage::stopped) return state.fault;
  std::string words = last_words(submission.shard_file(state.shard, "log"));
  if (!words.empty()) return words;
  return submission.shard_logs.empty() ? "it never started" : "see the log that the profile names";
}

}  // namespace ksweep
