// What a worker is asked to measure, and what it finds.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/shape.hpp"
#include "core/status.hpp"
#include "core/value.hpp"

namespace ksweep {

enum class Timer { gated, events, wall, reported, cupti };

constexpr std::array<std::string_view, 5> timer_names{"gated", "events", "wall", "reported",
                                                      "cupti"};

constexpr std::string_view name_of(Timer timer) {
  return timer_names.at(static_cast<std::size_t>(timer));
}

// An output whose value the experiment states.
struct Expectation {
  std::string name;
  Value value;
  double within = 0;  // absolute
};

struct PhaseTime {
  std::string name;
  double ms = 0;
};

// A piece of a sample's time.
struct Part {
  enum class Kind { phase, gpu, rank, communication, kernel };

  std::string name;
  double ms = 0;
  Kind kind = Kind::phase;
  double share = 0;  // of the work, for a GPU or a rank; 0 if unknown
};

constexpr std::string_view name_of(Part::Kind kind) {
  constexpr std::array names{"phase", "gpu", "rank", "communication", "kernel"};
  return names.at(static_cast<std::size_t>(kind));
}

struct Sample {
  double ms = 0;
  unsigned round = 0;
  unsigned clock_mhz = 0;  // 0 if unknown
  std::string throttled;   // the reasons, if any
  std::vector<Part> parts;
};

struct LaunchRecord {
  bool swept = false;  // has the trial's block shape; otherwise a helper kernel
  Shape block;
  Shape grid;
  unsigned registers = 0;
  unsigned shared_bytes = 0;
  double occupancy = 0;
  unsigned count = 1;  // identical launches in one run
};

// What one run gets through, as in 1e9 terms.
struct Work {
  double amount = 0;
  std::string unit;
};

// The least that one run asks of a device.
struct Demand {
  double bytes = 0;
  double fp64_instructions = 0;
  bool is_estimate = false;
};

// The limit of the device that a run's demand comes nearest to.
struct Ceiling {
  std::string name;  // empty if unknown
  double rate = 0;   // bytes or instructions a second, as measured
  double amount = 0;
  double impossible_ms = 0;  // no right run is faster than this
};

// Where a rank ran.
struct Place {
  std::string host;
  std::string device;
  std::string uuid;
};

// The work before a trial's runs that depends on its input. All zero if it only sets up.
struct Preparation {
  double ms = 0;  // the median of several
  double low_ms = 0, high_ms = 0;
};

enum class Agreement { same_answer, same_input, other_answer, other_input };

// What has been learnt of a trial, apart from its samples.
struct Findings {
  Timer timer = Timer::wall;
  std::string note;  // such as why the timer is not the one asked for
  std::string verified_by;
  TextList checks;  // those that ran
  std::size_t checked_runs = 0;
  double max_error = -1;  // negative if the host compared nothing
  // Beside the first plugin that offers the kernel, if that is another one.
  Agreement agreement = Agreement::same_answer;
  Preparation preparation;
  double transfer_ms = 0;     // upload plus download
  bool is_disturbed = false;  // other work shared the device while it was sampled
  // The output by which answers are ranked before their times, the least first; 0 if there is none.
  double cost = 0;
  unsigned threads = 0;  // that OpenMP really ran; 0 on a GPU
  std::string input_hash;
  Values outputs;
  Work work;
  std::vector<PhaseTime> phases;
  std::vector<LaunchRecord> launches;
  Ceiling ceiling;
  double joules = 0;  // for one run; 0 if not measured
  std::vector<Place> places;
  Values notes;           // the plugin's, by name
  Values settled_params;  // what it put in place of defaults
};

}  // namespace ksweep
