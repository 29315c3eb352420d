// A trial in full, as it is run and stored.
#pragma once

#include <map>
#include <string>

#include "plan/point.hpp"

namespace ksweep {

// What a plugin is asked to build.
struct Problem {
  std::size_t number;  // its place in the plan
  const PluginInfo* plugin;
  const KernelInfo* kernel;
  std::map<std::string, std::string> files;  // the content hash of each path among the parameters
  Values params;
  int line;                // for messages about its parameters
  std::string files_hash;  // of files that only the plugin knows of; usually empty
  TextList unsettled;      // the parameters whose defaults the plugin may replace
  std::string refusal;     // by its kernel, if planning did not meet it
};

// A variant with values for all its parameters: a trial but for its device and launch.
struct Configuration {
  const Problem* problem;
  const VariantInfo* variant;
  std::string kernel_name;  // these two are the alias, if the sweep has one
  std::string variant_name;
  std::string problem_id;
  Values trial_params;
  std::string params_json;    // all of them, as written
  std::string question_json;  // those that decide the answer, as written
  std::string answer_hash;    // of those beyond the problem's
  std::string inputs_hash;    // of all of them, with files standing for their content
  TextList tuned;             // the names in its sweep's `tune`
  // The same problem from the first of the plan's plugins that offers it, if that is another one.
  const Problem* first_problem = nullptr;
  Values problem_identity;  // what problem_id is the hash of; kept if the problem is unsettled

  // As in KernelInfo; the first plugin speaks for all.
  const std::string& cost() const {
    return (first_problem != nullptr ? first_problem : problem)->kernel->cost;
  }
};

struct Trial {
  const Configuration* configuration;
  const DeviceInfo* device;
  const std::vector<Expectation>* expected;
  Shape block;           // not set on the CPU
  Shape grid;            // not set if the variant chooses
  unsigned threads = 0;  // of each rank; 0 on a GPU
  unsigned ranks = 1;
  Point point;

  bool is_split() const { return ranks > 1 || !device->members.empty(); }
};

}  // namespace ksweep
