#include <thread>

#include "core/stopwatch.hpp"
#include "device/cuda_support.hpp"
#include "device/gpu_flush.hpp"
#include "device/gpu_limits.hpp"
#include "device/nvml.hpp"
#include "device/probe.hpp"
#include "device/profiler_range.hpp"
#include "device/traced_timer.hpp"
#include "device/transfer.hpp"

namespace ksweep {
namespace {

constexpr const char* setting_up = "setting up the GPU";

// A blocking stream, so that the events also wait for launches on the default stream.
cudaStream_t make_stream(int ordinal) {
  cudaStream_t stream = nullptr;
  check(cudaSetDevice(ordinal), setting_up);
  check(cudaStreamCreate(&stream), setting_up);
  return stream;
}

// Lives as long as the worker, whose exit frees all that it holds.
class CudaDevice : public Device {
 public:
  explicit CudaDevice(int ordinal)
      : ordinal_(ordinal),
        uuid_(describe_gpu(ordinal).uuid),
        telemetry_(uuid_),
        stream_(make_stream(ordinal)) {
    check(cudaEventCreate(&start_), setting_up);
    check(cudaEventCreate(&stop_), setting_up);
  }

  std::vector<GpuStream> streams() const override { return {{ordinal_, stream_}}; }
  std::string uuid() const override { return uuid_; }
  void make_current() override { check(cudaSetDevice(ordinal_), "selecting the GPU"); }
  void synchronize() override { check(cudaDeviceSynchronize(), "the GPU stopped"); }
  void annotate(Sample& sample) override { telemetry_.annotate(sample); }
  std::optional<double> joules() override { return telemetry_.joules(); }
  std::string why_no_cupti() override { return start_cupti(); }

  bool is_shared() override { return probe_.is_shared(); }

  void flush_cache(Timer timer, unsigned /*threads*/, const Ranges& /*ranges*/) override {
    flush_.overwrite();
    // Events are to read what nvbench's read, and that only overwrites.
    if (timer == Timer::cupti) flush_.write_back();
  }

  double free_bytes() override { return free_gpu_bytes(); }

  Timing time(const TimerSetup& setup, const std::function<void()>& body) override {
    synchronize();
    if (setup.timer == Timer::cupti) return traced_timer_.time(setup, body);
    pause_cupti();
    const ProfilerRange range(setup.is_trials_own ? "run" : nullptr);
    if (setup.timer == Timer::gated || setup.timer == Timer::events)
      return time_by_events(setup, body);
    const Stopwatch stopwatch;
    body();
    synchronize();
    return {stopwatch.ms()};
  }

  bool is_on_gpu(const void* memory) override {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory), "locating an array");
    return attributes.type == cudaMemoryTypeDevice;
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    transfer(to, from, bytes, is_on_gpu(to) ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost,
             {ordinal_, stream_});
  }

 private:
  Limit find_limit(Resource resource) override {
    pause_cupti();
    return find_gpu_limit(resource, {ordinal_, stream_});
  }

  // A failure of the work comes back when the events are read.
  Timing time_by_events(const TimerSetup& setup, const std::function<void()>& body) {
    const bool is_gated = setup.gate_ms > 0;
    if (is_gated) check(gate_.close(setup.gate_ms), "starting the timer");
    cudaEventRecord(start_, stream_);
    const Stopwatch calling;
    body();
    const double call_ms = calling.ms();
    if (setup.awaits_all && !is_gated) cudaDeviceSynchronize();
    cudaEventRecord(stop_, stream_);
    gate_.open();
    Timing timing = await_events(start_, stop_, *this, setup);
    timing.call_ms = call_ms;
    if (is_gated && gate_.has_expired()) timing.doubt = Doubt::gate_expired;
    return timing;
  }

  int ordinal_;
  std::string uuid_;
  Telemetry telemetry_;
  cudaStream_t stream_;
  Gate gate_{stream_};
  TracedTimer traced_timer_{gate_, stream_};
  SharingProbe probe_{stream_};
  L2Flush flush_{ordinal_, stream_};
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int ordinal) {
  const std::jthread loading(load_cupti);
  return std::make_unique<CudaDevice>(ordinal);
}

}  // namespace ksweep
