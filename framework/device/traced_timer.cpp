#include "device/traced_timer.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "device/cuda_support.hpp"
#include "device/probe.hpp"

namespace ksweep {
namespace {

// Concurrent tracing adds code to every block, which shows from about this many in a kernel.
constexpr double many_blocks = 8192;

// What a run that only launches may spend on the host outside of CUDA's calls.
constexpr double free_host_ms = 0.015;
constexpr double free_host_ms_per_call = 0.002;
// What may pass before and after its work on the GPU, beyond twice what an empty kernel needs.
constexpr double free_waiting_ms = 0.04;

constexpr int calibration_runs = 7;

}  // namespace

TracedTimer::Watched TracedTimer::watch(const TimerSetup& setup,
                                        const std::function<void()>& body) {
  begin_cupti_trace(setup.traces_serially);
  // Even an open gate marks where the run begins.
  check(gate_.close(setup.gate_ms), "starting the timer");
  if (setup.gate_ms == 0) check(cudaDeviceSynchronize(), "the GPU stopped");
  Watched watched;
  const std::uint64_t from_ns = cupti_now();
  const Stopwatch stopwatch;
  body();
  watched.call_ms = stopwatch.ms();
  gate_.open();
  const std::uint64_t to_ns = cupti_now();
  check(cudaDeviceSynchronize(), "the GPU stopped");
  watched.whole_ms = stopwatch.ms();
  watched.has_gate_expired = setup.gate_ms > 0 && gate_.has_expired();
  watched.trace = end_cupti_trace(gate_kernel_name, from_ns, to_ns);
  return watched;
}

TracedTimer::Watched TracedTimer::watch_nothing(bool is_serial) {
  Watched least;
  for (int run = 0; run < calibration_runs; ++run) {
    const Watched one = watch({.traces_serially = is_serial}, [this] { enqueue_nothing(stream_); });
    least.trace.ms = run == 0 ? one.trace.ms : std::min(least.trace.ms, one.trace.ms);
    least.whole_ms = run == 0 ? one.whole_ms : std::min(least.whole_ms, one.whole_ms);
  }
  return least;
}

Timing TracedTimer::time(const TimerSetup& setup, const std::function<void()>& body) {
  if (!nothing_) nothing_ = watch_nothing(false);
  if (setup.traces_serially && !serial_extra_ms_) {
    serial_extra_ms_ = std::max(watch_nothing(true).trace.ms - nothing_->trace.ms, 0.0);
  }
  Watched watched = watch(setup, body);
  Trace& trace = watched.trace;
  if (watched.has_gate_expired) return {.doubt = Doubt::gate_expired};
  if (setup.traces_serially && !(trace.is_one_queue && trace.is_whole)) {
    return {.doubt = Doubt::needs_concurrency};
  }
  if (!trace.is_whole) {
    throw DeviceError(Status::error, "CUPTI lost a timestamp; use --timer events for this run");
  }

  const auto kernels = static_cast<double>(trace.kernels);
  Timing timing{
      .ms = trace.ms - (setup.traces_serially ? kernels * serial_extra_ms_.value_or(0) : 0),
      .parts = std::move(trace.parts),
      .call_ms = watched.call_ms,
      .has_many_blocks =
          trace.is_one_queue && kernels > 0 && trace.blocks >= many_blocks * kernels};
  for (Part& part : timing.parts) part.ms *= timing.ms / trace.ms;

  // Behind a gate nothing of the host's work overlaps the GPU's, and its launching is not waiting.
  const bool is_gated = setup.gate_ms > 0;
  const double outside_ms = watched.whole_ms - trace.ms;
  const double host_ms =
      std::min(watched.call_ms - trace.calls_ms, is_gated ? watched.call_ms : outside_ms);
  const double waiting_ms = outside_ms - (is_gated ? watched.call_ms : 0);
  // Behind a gate the host cannot see the input on the GPU either.
  const double free_ms = is_gated && setup.only_dispatches ? longest_dispatch_ms : free_host_ms;
  const auto calls = static_cast<double>(trace.calls);
  const bool has_host_work =
      host_ms > (is_gated && setup.is_interpreted
                     ? longest_interpreting_ms + longest_interpreting_ms_per_call * calls
                     : free_ms + free_host_ms_per_call * calls);
  if (has_host_work && is_gated) timing.doubt = Doubt::host_worked;
  if (has_host_work || waiting_ms > free_waiting_ms + 2 * nothing_->whole_ms || timing.ms <= 0) {
    timing.parts.push_back({"(host)", watched.whole_ms - timing.ms, Part::Kind::kernel});
    timing.ms = watched.whole_ms;
  }
  return timing;
}

}  // namespace ksweep
