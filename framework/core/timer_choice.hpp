// Which timer a trial gets, and how that changes when it cannot see the whole run.
#pragma once

#include <optional>
#include <string>

#include "core/catalog.hpp"
#include "core/measurement.hpp"

namespace ksweep {

// A library such as cuBLAS may take this long on the host to choose its kernel.
constexpr double longest_dispatch_ms = 0.1;

// An interpreter may take this long to launch a run, and this long for each of its CUDA calls.
constexpr double longest_interpreting_ms = 0.3;
constexpr double longest_interpreting_ms_per_call = 0.05;

// How a device is to time one run.
struct TimerSetup {
  Timer timer = Timer::wall;
  bool is_trials_own = false;    // and so marked for profilers, as the host's experiments are not
  bool only_dispatches = false;  // cupti: the host is known not to look at the input
  bool is_interpreted = false;   // launching takes the host far longer
  double gate_ms = 0;            // how long a gate holds the GPU for the host; 0 for no gate
  bool awaits_all = false;       // events: the stop waits for every stream
  bool traces_serially = false;  // cupti: one kernel at a time, which does not slow their blocks
};

// Why a time may not be the run's.
enum class Doubt { none, host_worked, gate_expired, work_escaped, needs_concurrency };

struct Timing {
  double ms = 0;
  Doubt doubt = Doubt::none;
  std::vector<Part> parts;
  double call_ms = 0;            // until the variant returned
  bool has_many_blocks = false;  // in kernels that could be traced serially
};

class TimerChoice {
 public:
  TimerChoice() = default;
  // `asked` is empty for "auto". A split trial has several GPUs or ranks.
  TimerChoice(const VariantInfo& variant, std::optional<Timer> asked, bool is_split,
              bool has_warmup);

  // A first launch loads its module, which would wait for the gate to open.
  Timer for_first_run() const { return timer == Timer::gated ? Timer::events : timer; }
  TimerSetup setup(bool is_first_run) const;

  // Returns a note for the user.
  std::string do_without_cupti(const std::string& obstacle);

  struct Heeded {
    bool is_kept = true;  // or else the run must be repeated
    std::string note;
  };
  // `launches` are those that the variant has recorded.
  Heeded heed(const Timing& timing, unsigned launches);

  Timer timer = Timer::wall;
  bool is_async = false;
  bool is_interpreted = false;
  bool may_gate = false;
  bool only_dispatches = false;
  bool awaits_all = false;

 private:
  std::string fall_back(Doubt doubt);

  enum class Tracing { undecided, serial, concurrent };

  Tracing tracing_ = Tracing::undecided;
  double last_ms_ = 0;
  double last_call_ms_ = 0;
  unsigned doubts_ = 0;  // in a row
};

}  // namespace ksweep
