// One campaign, from an experiment to stored trials and a summary. It prints nothing.
#pragma once

#include <optional>
#include "campaign/batch_job.hpp"
#include "core/notify.hpp"
#include "plan/overrides.hpp"
#include "plan/shard.hpp"
#include "runner/discovery.hpp"

namespace ksweep {

struct CampaignRequest {
  Experiment experiment;
  Overrides overrides;
  std::string database;
  TextList plugin_folders;
  std::string tags_json = "{}";
  Shard shard;
  std::optional<std::string> name;  // runs with the same name form one campaign
  bool resumes = false;
  bool retries_failures = false;
  bool is_preview = false;  // it may then plan for a GPU that is not here
  bool needs_gpu_trials = false;
  std::string version;  // these two are only recorded
  TextList command;
  std::function<void(Machine&)> limit_machine;  // to what this process was allotted
  BatchJob* job = nullptr;                      // if it is one
};

struct CampaignStart {
  std::string id;
  std::size_t to_run = 0;
  std::size_t already_done = 0;
  std::size_t not_reusable = 0;  // of the stored trials
};

struct CampaignSummary {
  int exit_status = 0;
  std::size_t not_run = 0;
  std::size_t failed_earlier = 0;
  bool is_interrupted = false;
};

// Call either preview(), or begin(), measure() and finish() in turn.
class Campaign {
 public:
  // Checks and plans everything, and writes nothing. Throws UsageError.
  Campaign(CampaignRequest request, Notify notify);
  Campaign(const Campaign&) = delete;
  Campaign& operator=(const Campaign&) = delete;

  const Experiment& experiment() const { return experiment_; }
  const Plan& plan() const { return plan_; }

  // Shows the trials that may run, or of an unlisted plan the first picks. Returns how many would.
  std::size_t preview(const std::function<void(const Point&)>& show);

  CampaignStart begin();
  void measure(const ProgressListener& listener);
  // A check after measuring may have failed stored trials, or have left some unchecked or unsaved.
  CampaignSummary finish(std::size_t failed_later = 0, std::size_t unchecked = 0);

  // Valid after begin().
  const Connection& database() const { return *database_; }

 private:
  Plan plan_trials();
  void choose_id(const Connection& database);
  std::optional<StoredTrial> done(const Trial& trial) const;
  void schedule(const Connection* database);
  void retire_stale_trials();
  std::size_t kept_failures() const;

  CampaignRequest request_;
  Experiment& experiment_ = request_.experiment;
  Notify notify_;
  CampaignRecord campaign_;
  Catalog catalog_;
  Survey survey_;
  PluginInspector late_inspector_;  // for the problems that only a search meets
  Plan plan_;
  InvocationRecord invocation_;
  StoredTrials stored_;
  std::vector<HeldTrial> held_;
  std::unique_ptr<Connection> database_;
  std::unique_ptr<Recorder> recorder_;
  Schedule schedule_;
  Progress progress_;
};

}  // namespace ksweep
