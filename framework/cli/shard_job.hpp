// What `ksweep run` does differently as a job of `ksweep submit`.
#pragma once

#include "cluster/submission.hpp"
#include "core/stopwatch.hpp"
#include "plan/shard.hpp"
#include "runner/campaign.hpp"

namespace ksweep {

class ShardJob {
 public:
  ShardJob(const std::string& folder, Shard shard);

  const std::string& campaign_id() const { return submission_.id; }

  // These make each what it was when it was submitted, or throw UsageError.
  void adopt(Experiment& experiment, Machine& machine) const;
  void adopt(Plan& plan) const;
  void adopt(InvocationRecord& invocation) const;

  // A requeued job may land on another model of CPU or GPU. What it did before stays done.
  void count_other_nodes(const Connection& database, const Plan& plan,
                         const MeasureSettings& measure,
                         std::unordered_map<std::string, StoredTrial>& stored) const;

  void begin(const Schedule& schedule, std::size_t failed);
  void update(const Progress& progress);
  void end(const Progress& progress, bool is_interrupted);

 private:
  void keep_first_cpu_count(Machine& machine) const;
  void save(const Progress& progress);

  Submission submission_;
  std::size_t shard_;
  ShardProgress at_start_;
  std::size_t saved_trials_ = 0;
  Stopwatch since_start_;
  Stopwatch since_saving_;
};

}  // namespace ksweep
