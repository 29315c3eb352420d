// A campaign that was handed to Slurm, and the folder that its jobs share.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace ksweep {

// Replaces setup_timeout in a shard's job.
constexpr const char* setup_timeout_variable = "KSWEEP_SETUP_TIMEOUT";

struct Submission {
  std::filesystem::path folder;  // absolute, and named by the id
  std::string id;                // the campaign's
  std::string experiment;
  std::string submitted_at;
  std::string database;  // absolute
  std::string original;  // the file that was frozen; absolute
  std::string git_commit;
  bool git_dirty = false;
  bool needs_gpu = false;
  std::size_t gpus = 0;  // that the profile asks for on a node
  std::size_t shards = 1;
  std::set<std::size_t> cpu_shards;  // that ask for none of those
  std::size_t max_running = 0;       // 0: no limit
  std::size_t trials = 0;            // 0 if only the jobs can tell
  TextList shard_logs;               // sbatch's options

  // Slurm is asked about the jobs by these names.
  std::string shard_job_name() const;
  std::string merge_job_name() const { return shard_job_name() + "-merge"; }

  std::string record_file() const { return folder / "submission.json"; }
  std::string inputs_file() const { return folder / "inputs.json"; }
  std::string sources_file() const { return folder / "sources.json"; }
  std::string shard_script() const { return folder / "shard.sh"; }
  std::string cpu_shard_script() const { return folder / "cpu-shard.sh"; }
  std::string merge_script() const { return folder / "merge.sh"; }
  // Names the cluster that took the shards; blank for the one that they were submitted on.
  std::string cluster_file() const { return folder / "cluster"; }
  std::string cpus_file() const { return folder / "cpus"; }
  std::string frozen_file() const;
  std::string merged_mark() const { return folder / "merged"; }
  // The kinds are "db", "log", "progress", "done", "lock" and "requeues".
  std::string shard_file(std::size_t shard, const char* kind) const;
};

std::string record_text(const Submission& submission);
// Throws UsageError.
Submission read_submission(const std::filesystem::path& folder);

// Beside the database.
std::filesystem::path submissions_folder(const std::string& database);
// Oldest first.
std::vector<Submission> submissions_of(const std::string& database);

// A job keeps this up to date, since on a shared disk nobody else may open a database in use.
struct ShardProgress {
  std::size_t planned = 0;
  std::size_t stored = 0;
  std::size_t failed = 0;
  double seconds = 0;  // spent measuring, in all its jobs
  std::string job;
  std::string node;
};

std::string progress_text(const ShardProgress& progress);
// Nothing before the shard's first start.
std::optional<ShardProgress> read_progress(const Submission& submission, std::size_t shard);

// Shards are disjoint and complete only if all see the same plugins and input files.
std::string inputs_text(const Submission& submission, const Plan& plan);
// Of the files that only a plugin knows of, as a kernel's headers. A job's modules decide which
// they are, so the first job records them.
std::string sources_text(const Plan& plan);
// Throws UsageError, naming what differs from the inputs file or the sources file.
void require_same_inputs(const Submission& submission, const Plan& plan);

}  // namespace ksweep
