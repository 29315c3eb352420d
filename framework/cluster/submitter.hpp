// From an experiment and a site profile to jobs in the queue.
#pragma once

#include <optional>
#include "cluster/job_scripts.hpp"
#include "core/notify.hpp"
#include "plan/overrides.hpp"

namespace ksweep {

struct SubmitRequest {
  std::string site_file;
  std::string experiment_file;
  Overrides overrides;
  std::string database;
  TextList plugin_folders;
  std::optional<std::string> answer_folder;
  std::optional<std::size_t> shards;  // else the profile's
  std::vector<TextList> run_options;  // for the jobs' `ksweep run`, each with its value
  bool is_built_with_cuda = false;
  bool is_dry_run = false;  // then a missing container image is only a warning
};

struct PreparedSubmission {
  Submission submission;
  Layout layout;
  bool has_budget = false;  // so that fewer trials may run
};

// Checks everything and writes nothing. Throws UsageError.
PreparedSubmission prepare_submission(const SubmitRequest& request, const Notify& notify);

// Returns the ids of the shards' arrays. If Slurm refuses one, nothing is left behind.
TextList write_and_submit(const PreparedSubmission& prepared, const Notify& notify);

}  // namespace ksweep
