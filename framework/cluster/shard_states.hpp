// Where each shard of a submission stands, from Slurm's queue and the shards' files.
#pragma once

#include <optional>
#include <vector>

#include "cluster/slurm.hpp"

namespace ksweep {

struct ShardState {
  enum class Stage { queued, finished, stopped, damaged, unreadable };

  std::size_t shard = 0;
  Stage stage = Stage::stopped;
  std::optional<ShardProgress> progress;
  std::optional<QueuedJob> job;
  std::string fault;  // of a damaged or unreadable database

  bool is_missing() const { return stage == Stage::stopped || stage == Stage::damaged; }
  // "finished", or for a job in the queue Slurm's word, as "running".
  std::string name() const;
};

// Those of `queue` that belong to the submission.
std::vector<QueuedJob> jobs_of(const Submission& submission, std::vector<QueuedJob> queue);

// Opens no database that a job may be using.
std::vector<ShardState> shard_states(const Submission& submission,
                                     const std::vector<QueuedJob>& jobs);

// Why it waits, or how it ended if not well.
std::string explain(const Submission& submission, const ShardState& state);

}  // namespace ksweep
