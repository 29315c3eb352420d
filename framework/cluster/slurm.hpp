// Slurm's commands. When one fails, a UsageError gives Slurm's own reason.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/submission.hpp"

namespace ksweep {

// A path that Slurm takes as it is, where it expects a log's pattern.
std::string literal_pattern(const std::string& path);
// The other way round, with %u and %x filled in; nothing if only Slurm knows a part of it.
std::optional<std::string> literal_path(const std::string& pattern,
                                        const std::string& job_name = "");
// Slurm drops backslashes from a log's path.
bool slurm_can_log_in(const std::string& folder);

// "0-2,5", from numbers in order.
std::string as_ranges(const std::vector<std::size_t>& numbers);

struct JobArray {
  std::vector<std::size_t> shards;
  bool is_without_gpus = false;
};

// Paths are given here, since an #SBATCH line cannot hold every path. Neither has a dependency or a
// cluster, and the script's name comes last.
TextList array_command(const Submission& submission, const JobArray& array);
TextList merge_command(const Submission& submission);

// Not every cluster binds a job to its CPUs, so "all" threads could be the whole node's.
void keep_to_allocation(Machine& machine);

// sbatch did not say whether it took the job.
struct NoJobId : UsageError {
  using UsageError::UsageError;
};

bool has_slurm();
void require_program(const std::string& name);
// Both return the job's id. It waits for the earlier jobs to end, well or badly. The cluster that
// takes a submission's first job gets every later command about it.
std::string submit_array(const Submission& submission, const JobArray& array,
                         const TextList& earlier);
std::string submit_merge(const Submission& submission, const TextList& earlier);

struct QueuedJob {
  std::string array;                 // the id of its array, or else its own
  std::optional<std::size_t> shard;  // nothing for a merge
  std::string state;                 // as RUNNING
  std::string place;                 // its nodes, or why it waits
  std::string name;
  bool is_ours = true;  // and not another user's
};

// Those on the submissions' clusters that wait, run or are ending, whoever owns them. Jobs of other
// names may be among them.
std::vector<QueuedJob> queued_jobs(std::span<const Submission> submissions);
void cancel_jobs(const Submission& submission, const TextList& ids);

}  // namespace ksweep
