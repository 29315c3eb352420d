// The GPU's own timestamps of kernels, memsets and copies, and the host's of its CUDA calls. CUPTI
// is opened when it is first wanted.
#pragma once

#include <cstdint>
#include <string>

#include "device/device.hpp"

namespace ksweep {

struct Trace {
  double ms = 0;            // from the first start to the last end
  std::vector<Part> parts;  // by the kernels' names
  std::size_t kernels = 0;
  double blocks = 0;
  bool is_one_queue = true;  // on one stream, and not from a graph
  bool is_whole = true;      // no timestamp was lost
  std::size_t calls = 0;     // that the host made to CUDA
  double calls_ms = 0;       // as far as they can have been launching
};

// Only opens the library, which takes long enough to be worth a thread of its own.
void load_cupti();
// Returns why it cannot trace; empty if it can. The other calls then need an idle GPU.
std::string start_cupti();

void begin_cupti_trace(bool is_serial);
// In nanoseconds, on the clock of the host's calls.
std::uint64_t cupti_now();
// Of all that was launched after the last kernel named `marker`, and of the calls that its thread
// made between the two moments.
Trace end_cupti_trace(const std::string& marker, std::uint64_t from_ns, std::uint64_t to_ns);
// Tracing slows launches, which the other timers would count.
void pause_cupti();

}  // namespace ksweep
