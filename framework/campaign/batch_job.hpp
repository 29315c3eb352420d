// What a campaign does differently as one job of a batch that was submitted earlier.
#pragma once

#include <string>
#include <unordered_map>
#include "runner/supervisor.hpp"

namespace ksweep {

// By their resume keys.
using StoredTrials = std::unordered_map<std::string, StoredTrial>;

class BatchJob {
 public:
  virtual ~BatchJob() = default;

  virtual const std::string& campaign_id() const = 0;

  // These make each what it was when it was submitted, or throw UsageError.
  virtual void restore(Experiment& experiment, Machine& machine) const = 0;
  virtual void restore(InvocationRecord& invocation) const = 0;
  // Throws UsageError if the other jobs have seen other plugins or input files.
  virtual void check_inputs(const Plan& plan) const = 0;

  // A requeued job may land on another model of CPU or GPU. What it did before stays done.
  virtual void count_other_nodes(const Connection& database,
                                 const std::vector<const Trial*>& trials,
                                 const MeasureSettings& measure, StoredTrials& stored) const = 0;

  virtual void begin(const Schedule& schedule, std::size_t failed) = 0;
  virtual void update(const Progress& progress) = 0;
  virtual void end(const Progress& progress, bool is_unfinished) = 0;
};

}  // namespace ksweep
