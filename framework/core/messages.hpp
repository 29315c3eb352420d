// The conversation between the coordinator and a worker. Each request gets one reply; notices of
// the worker's Activity may come before it.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "core/catalog.hpp"
#include "core/machine.hpp"
#include "core/measurement.hpp"
#include "core/sampling.hpp"
#include "core/stage.hpp"
#include "core/timer_choice.hpp"

namespace ksweep {

// Where a worker finds its end of the socket.
constexpr int worker_socket = 100;

// Is set for a worker whose threads are pinned without the user having asked.
constexpr const char* own_pinning_variable = "KSWEEP_PINS_THREADS";

struct ProblemSpec {
  std::string plugin_path;
  std::string plugin_hash;
  std::string kernel;
  Values params;
  std::uint64_t seed = 0;
  std::string directory;
  TextList unsettled;  // the parameters whose defaults the plugin may replace
};

struct TrialSpec {
  std::string variant;
  Values params;  // those beyond the problem's
  std::vector<Expectation> expected;
  std::vector<int> gpus;  // with several ranks, each takes one of them
  Shape block;
  Shape grid;
  unsigned threads = 0;
  TimerChoice timer;
  bool cold_cache = true;
  SamplingSettings sampling;
  bool measures_energy = false;
  std::size_t reuse = 1;
  double longest_fresh_run_seconds = 0;
  std::vector<Stage> left_out;  // the experiments that have gone wrong before
  std::string cost;             // as in KernelInfo

  bool leaves_out(Stage stage) const { return std::ranges::count(left_out, stage) > 0; }
};

namespace request {

struct DescribePlugin {
  std::string path;
};
struct DescribeMachine {
  bool with_gpus = true;
};
struct ChooseScopes {
  ProblemSpec sweep;  // with all its parameters
  Shape block;
  NameUses uses;  // unless the kernel knows better
};
struct CheckParams {
  ProblemSpec problem;
};
struct Compile {
  ProblemSpec problem;
  std::vector<TrialSpec> trials;
  std::string architecture;
};
// Creates the GPUs' contexts, which takes a while and is no trial's doing.
struct WakeGpu {
  std::vector<int> gpus;
};
// Problems and trials go by numbers that the coordinator chooses.
struct Open {
  std::size_t problem = 0;
  ProblemSpec spec;
};
// Tells the problem of trials that are about to start.
struct Foresee {
  std::size_t problem = 0;
  std::vector<TrialSpec> trials;
};
// Prepares the trial, verifies its first run and warms it up.
struct Start {
  std::size_t problem = 0;
  std::size_t trial = 0;
  TrialSpec spec;
  double prune_limit_ms = 0;      // if not 0, warming up ends as soon as runs prove slower
  std::size_t first_problem = 0;  // the same one from the first plugin that has it, or `problem`
};
struct TakeSamples {
  std::size_t trial = 0;
  std::size_t count = 0;
  double extra_checking_seconds = 0;
};
// Prepares the trial, runs it once, checks the answer and writes it to files.
struct SaveAnswer {
  std::size_t problem = 0;
  TrialSpec spec;
  std::string stem;         // of the files' paths
  std::uint64_t limit = 0;  // as the ABI's save_limit
};
struct Release {
  std::size_t trial = 0;
};
// Releases every trial, closes every problem, and then perhaps exits.
struct Close {
  bool then_exit = false;
};

}  // namespace request

namespace reply {

struct Done {
  Outcome outcome;
  std::string files_hash;  // of CheckParams
  NameUses uses;           // of ChooseScopes
};
struct Plugin {
  PluginInfo plugin;
};
struct Compiled {
  std::vector<Outcome> outcomes;  // for each trial
};
struct Measured {
  Outcome outcome;
  Findings findings;
  std::vector<Sample> samples;  // of Start: the warm-up runs
  double sample_cost_seconds = 0;
  double memory_left = 1;  // the share of the first trial's free memory that is still free
  bool has_spoilt_problem = false;
  bool has_fresh_input = false;  // its problem has been built a second time
  TextList saved_files;          // of SaveAnswer: their names
};

}  // namespace reply

using Request =
    std::variant<request::DescribePlugin, request::DescribeMachine, request::CheckParams,
                 request::WakeGpu, request::Open, request::Foresee, request::Start,
                 request::TakeSamples, request::Release, request::Close, request::ChooseScopes,
                 request::Compile, request::SaveAnswer>;
using Reply =
    std::variant<reply::Done, reply::Plugin, Machine, reply::Measured, reply::Compiled, Activity>;

std::string encode(const Request& message);
std::string encode(const Reply& message);
// These throw std::exception on bytes that are no message.
Request decode_request(const std::string& bytes);
Reply decode_reply(const std::string& bytes);

}  // namespace ksweep
