// The timer `cupti`: the span of a run's work on every stream, and the host's work if it has any.
#pragma once

#include <functional>
#include <optional>

#include "device/cupti.hpp"
#include "device/gate.hpp"

namespace ksweep {

class TracedTimer {
 public:
  TracedTimer(Gate& gate, cudaStream_t stream) : gate_(gate), stream_(stream) {}

  // The GPU must be idle, and CUPTI started.
  Timing time(const TimerSetup& setup, const std::function<void()>& body);

 private:
  struct Watched {
    Trace trace;
    double call_ms = 0;   // until the body returned
    double whole_ms = 0;  // until the GPU was idle again
    bool has_gate_expired = false;
  };

  Watched watch(const TimerSetup& setup, const std::function<void()>& body);
  // The least of several runs of a kernel that does nothing.
  Watched watch_nothing(bool is_serial);

  Gate& gate_;
  cudaStream_t stream_;
  std::optional<Watched> nothing_;
  std::optional<double> serial_extra_ms_;  // for each kernel
};

}  // namespace ksweep
