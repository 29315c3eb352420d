// Finding stored things by what a user types. Throws UsageError if there is none, or if an id
// is ambiguous.
#pragma once

#include <string>

#include "core/value.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

// An SQL condition on the view `results`, with the values of its parameters.
struct Condition {
  std::string sql = "1";
  Row values;

  void add(const Condition& other);
};

// NAME is device, host, experiment, kernel or variant; for any other, nothing.
std::optional<Condition> trials_with(const std::string& name, const std::string& value);

struct Selection {
  TextList campaign_ids;  // oldest first, and never empty
  Condition trials;       // which of their trials; superseded ones are among them
  bool names_device = false;
  std::vector<TextList> choices;  // the campaigns of each side of any `+`, before later narrowing
};

// The latest campaign of each side of any `+`, oldest first.
TextList latest_of_each(const Selection& selection);

// After a commit's name, it stands for the runs with uncommitted edits, as in `git describe`.
constexpr std::string_view dirty_suffix = "-dirty";

// A selector is `latest` or `latest~N`, the start of a campaign's id, a tag as NAME=VALUE, what
// trials_with takes as NAME=VALUE, `commit=`, `date=`, `since=` or `before=`, or the bare value of
// a tag, experiment, device, date or commit. A commit may have any name that git knows here.
// `A+B` is either, and `A,B` is B among A.
Selection select_trials(const Connection& database, const std::string& selector);

// The whole id of the latest campaign that the selector covers.
std::string find_campaign(const Connection& database, const std::string& selector = "latest");

// Oldest first, by when each was last run.
TextList all_campaigns(const Connection& database);

// Whether the id of any starts with `prefix`.
bool is_campaign(const Connection& database, const std::string& prefix);
bool is_trial(const Connection& database, const std::string& prefix);
// The whole id of the one trial that starts with `prefix`.
std::string find_trial(const Connection& database, const std::string& prefix);

// All that it takes to run a stored trial again.
struct TrialRecipe {
  std::string id;
  std::string experiment;
  std::string directory;
  std::string measure_json;
  std::string kernel;
  std::string variant;
  std::string params_json;
  std::string recipe_json;
  std::string device;
  std::string device_name;
  std::string grid_asked;
  std::int64_t threads = 0;
  std::string verdict;  // "ok, 1.234 ms"
  std::string plugin_path;
};

TrialRecipe recipe_of(const Connection& database, const std::string& id_prefix);

}  // namespace ksweep
