// What lies behind the summaries in `results`: single timings, and how they came about.
#pragma once

#include <string>
#include <vector>

#include "core/measurement.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

// In the order taken, without their parts.
std::vector<Sample> samples_of(const Connection& database, const std::string& trial_id);
// Those outside the timed run, in the order in which they happened.
std::vector<PhaseTime> phases_around_run(const Connection& database, const std::string& trial_id);
// The mean over the samples of each phase that the run marks.
std::vector<PhaseTime> phases_inside_run(const Connection& database, const std::string& trial_id);

// A list holds the different values among a campaign's invocations or trials.
struct Origins {
  std::string experiment;
  std::string tags_json;
  std::string started_at;
  std::string finished_at;  // empty if no invocation has ended
  TextList hosts, cpus, systems, drivers, commits, versions, commands, experiment_texts;
  TextList measures_json, environments_json;
  TextList devices, plugins, compilers, toolkits, inputs;
};

Origins origins_of(const Connection& database, const std::string& campaign_id);

}  // namespace ksweep
