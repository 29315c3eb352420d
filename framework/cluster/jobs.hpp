// Following a submitted campaign: finding, cancelling, resubmitting and merging it.
#pragma once

#include "cluster/shard_states.hpp"
#include "core/notify.hpp"

namespace ksweep {

// `wanted` is its folder, the start of its id, or empty for the latest. Throws UsageError.
Submission find_submission(const std::string& wanted, const std::string& database);

// None without Slurm, as on a laptop that the submission's files were copied to.
std::vector<QueuedJob> jobs_if_any(const Submission& submission);

struct ShardTotals {
  std::size_t planned = 0;  // by the shards that have started
  std::size_t stored = 0;
  std::size_t failed = 0;
  std::size_t finished = 0;
  std::vector<std::size_t> queued;
  std::vector<std::size_t> missing;
  std::vector<std::size_t> unreadable;
};

ShardTotals add_up(const std::vector<ShardState>& states);
bool is_merged(const Submission& submission, const ShardTotals& totals);
bool awaits_merge(const std::vector<QueuedJob>& jobs);

// The merge job is left to save what is done, unless it is all that is left. Returns the jobs that
// were in the queue.
std::vector<QueuedJob> cancel(const Submission& submission);

struct Resubmission {
  std::vector<std::size_t> shards;  // that were submitted again
  TextList new_arrays;              // that hold them
  TextList arrays;                  // that a merge must wait for
  TextList stale_merges;            // queued, but they would not wait for the new arrays
  bool needs_merge = true;
  bool has_unreadable_shards = false;
};

// Submits the shards that are missing, but no merge job.
Resubmission resubmit(const Submission& submission, bool retries_failures, const Notify& notify);

struct MergedShards {
  std::size_t added = 0;
  std::size_t trials = 0;  // of the campaign, in the target
  ShardTotals totals;
  TextList mixed_models;
  bool has_conflicts = false;
};

// Leaves out the shards that are in the queue or cannot be read.
MergedShards merge_shards(const Submission& submission, const std::string& target_path,
                          const Notify& notify);

}  // namespace ksweep
