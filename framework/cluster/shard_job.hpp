// What `ksweep run` does differently as a job of `ksweep submit`.
#pragma once

#include "campaign/batch_job.hpp"
#include "cluster/submission.hpp"
#include "core/notify.hpp"
#include "core/stopwatch.hpp"
#include "plan/shard.hpp"

namespace ksweep {

class ShardJob : public BatchJob {
 public:
  // Call it before any worker starts, since it adds to the environment.
  ShardJob(const std::string& folder, Shard shard, Notify notify);

  const std::string& campaign_id() const override { return submission_.id; }

  void restore(Experiment& experiment, Machine& machine) const override;
  void restore(InvocationRecord& invocation) const override;
  void check_inputs(const Plan& plan) const override;
  void count_other_nodes(const Connection& database, const std::vector<const Trial*>& trials,
                         const MeasureSettings& measure, StoredTrials& stored) const override;

  void begin(const Schedule& schedule, std::size_t failed) override;
  void update(const Progress& progress) override;
  void end(const Progress& progress, bool is_unfinished) override;

 private:
  void keep_first_cpu_count(Machine& machine) const;
  void save(const Progress& progress);

  Submission submission_;
  std::size_t shard_;
  Notify notify_;
  ShardProgress at_start_;
  std::size_t saved_trials_ = 0;
  Stopwatch since_start_;
  Stopwatch since_saving_;
};

}  // namespace ksweep
