// What is written to the database. Empty text is stored as NULL where the schema allows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/catalog.hpp"
#include "core/machine.hpp"
#include "core/measurement.hpp"

namespace ksweep {

struct CampaignRecord {
  std::string id;
  std::string experiment;
  std::string fingerprint;
  std::string tags_json = "{}";
  std::size_t shards = 1;
};

struct InvocationRecord {
  std::size_t shard = 0;
  std::string split;  // of the matrix among the shards; empty if there is only one
  std::size_t planned = 0;
  Machine machine;
  std::string git_commit;
  bool git_dirty = false;
  std::uint64_t seed = 0;
  std::string version;
  Values measure;
  TextList command;
  Values environment;
  std::string directory;
  std::string experiment_path;
  std::string experiment_text;
};

struct TrialRecord {
  std::string id;
  std::string slot;
  std::string resume_key;
  std::string contest;
  std::string series;
  std::string started_at;
  std::string kernel;
  std::string variant;
  std::string problem_id;
  std::string question_id;
  std::string question_json = "{}";
  std::string params_json = "{}";
  DeviceInfo device;
  LaunchRecord launch;  // the main one; without registers if the plugin recorded none
  Shape grid_asked;
  unsigned threads = 0;
  bool cold_cache = true;
  Outcome outcome;
  Findings findings;
  std::vector<Sample> samples;
  PluginInfo plugin;  // without its kernels
  Values recipe;
  unsigned ranks = 1;
  std::size_t reuse = 1;
  std::string code_hash;  // the runs that one preparation serves
  std::string replaces;   // the resume key of an interrupted start of this trial, whose row goes

  // Empty if the choice was left to the variant, which may choose otherwise tomorrow.
  std::string block_asked() const {
    const auto asked = recipe.find("block");
    return asked != recipe.end() ? to_text(asked->second) : to_text(launch.block);
  }
};

}  // namespace ksweep
