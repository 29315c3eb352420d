#include <cuda_runtime_api.h>
#include <fmt/core.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/stopwatch.hpp"
#include "device/device.hpp"
#include "device/gate.hpp"
#include "device/nvml.hpp"

namespace ksweep {
namespace {

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  // An error that comes back after it was cleared has ruined the context.
  const bool sticky = cudaDeviceSynchronize() != cudaSuccess;
  const Status status = result == cudaErrorMemoryAllocation ? Status::out_of_memory
                        : sticky                            ? Status::crashed
                                                            : Status::error;
  throw DeviceError(status, fmt::format("{}: {} ({})", doing, cudaGetErrorString(result),
                                        cudaGetErrorName(result)));
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

DeviceInfo describe_gpu(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describing the GPU");
  std::string uuid = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) uuid += '-';
    uuid += fmt::format("{:02x}", static_cast<unsigned char>(properties.uuid.bytes[i]));
  }
  return {fmt::format("cuda:{}", ordinal),
          ordinal,
          properties.name,
          uuid,
          fmt::format("sm_{}{}", properties.major, properties.minor),
          static_cast<unsigned>(properties.multiProcessorCount),
          properties.totalGlobalMem};
}

std::string explain_absence(cudaError_t result, int driver) {
  if (driver == 0) {
    return "no NVIDIA driver is installed (on Colab choose a GPU runtime; in a container pass "
           "--nv or --gpus all)";
  }
  if (result == cudaErrorInsufficientDriver) {
    return fmt::format(
        "the driver is too old: it runs CUDA {}, and ksweep was built with {}; update the driver "
        "or build with an older toolkit",
        version_text(driver), version_text(CUDART_VERSION));
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES"); result == cudaErrorNoDevice) {
    return visible != nullptr ? fmt::format("CUDA_VISIBLE_DEVICES='{}' shows no GPU", visible)
                              : "the driver finds no GPU (under Slurm, ask for one with --gres)";
  }
  return fmt::format("CUDA cannot start: {}", cudaGetErrorString(result));
}

// Marks a stretch for ncu and nsys, if the toolkit has NVTX's header.
struct ProfilerRange {
#ifdef NVTX_VERSION
  explicit ProfilerRange(const char* name) { nvtxRangePushA(name); }
  ~ProfilerRange() { nvtxRangePop(); }
#else
  explicit ProfilerRange(const char* /*name*/) {}
#endif
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

// Lives as long as the worker, whose exit frees all that it holds.
class CudaDevice : public Device {
 public:
  explicit CudaDevice(int ordinal) : ordinal_(ordinal), telemetry_(describe_gpu(ordinal).uuid) {
    constexpr const char* doing = "setting up the GPU";
    check(cudaSetDevice(ordinal), doing);
    // A blocking stream, so that the events also wait for launches on the default stream.
    check(cudaStreamCreate(&stream_), doing);
    check(cudaEventCreate(&start_), doing);
    check(cudaEventCreate(&stop_), doing);
    check(cudaDeviceGetAttribute(&l2_bytes_, cudaDevAttrL2CacheSize, ordinal), doing);
    check(cudaMalloc(&filler_, l2_bytes_), doing);
    void* flags = nullptr;
    void* flags_on_gpu = nullptr;
    check(cudaHostAlloc(&flags, sizeof(GateFlags), cudaHostAllocMapped), doing);
    check(cudaHostGetDevicePointer(&flags_on_gpu, flags, 0), doing);
    gate_ = static_cast<GateFlags*>(flags);
    gate_on_gpu_ = static_cast<GateFlags*>(flags_on_gpu);
  }

  void* stream() const override { return stream_; }
  void make_current() override { check(cudaSetDevice(ordinal_), "selecting the GPU"); }
  void synchronize() override { check(cudaDeviceSynchronize(), "the GPU stopped"); }
  void annotate(Sample& sample) override { telemetry_.annotate(sample); }

  void flush_cache(unsigned /*threads*/) override {
    check(cudaMemsetAsync(filler_, 0, l2_bytes_, stream_), "flushing the L2 cache");
  }

  double free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
    return static_cast<double>(free);
  }

  Timing time(Timer timer, const std::function<void()>& body) override {
    synchronize();
    const ProfilerRange range("run");
    if (timer == Timer::gated) return time_behind_gate(body);
    if (timer == Timer::events) {
      enqueue_between_events(body);
      return read_events();
    }
    const Stopwatch stopwatch;
    body();
    synchronize();
    return {stopwatch.ms()};
  }

 private:
  Timing time_behind_gate(const std::function<void()>& body) {
    gate_->open = 0;
    gate_->expired = 0;
    // It cannot be launched if ksweep was built for another architecture than the plugin.
    const bool is_held = enqueue_gate(gate_on_gpu_, stream_) == cudaSuccess;
    if (!is_held) cudaGetLastError();
    enqueue_between_events(body);
    gate_->open = 1;
    Timing timing = read_events();
    if (!is_held || gate_->expired != 0) timing.doubt = Timing::Doubt::gate_expired;
    return timing;
  }

  // A failure here comes back when the events are read.
  void enqueue_between_events(const std::function<void()>& body) {
    cudaEventRecord(start_, stream_);
    body();
    cudaEventRecord(stop_, stream_);
  }

  Timing read_events() {
    check(cudaEventSynchronize(stop_), "the GPU stopped");
    const Stopwatch since_stop;
    synchronize();
    const double lingered_ms = since_stop.ms();
    float ms = 0;
    check(cudaEventElapsedTime(&ms, start_, stop_), "reading the timer");
    // An idle GPU answers in a few microseconds. Longer means work on a stream of the plugin's own.
    const bool escaped = lingered_ms > std::max(0.05, 0.01 * ms);
    // Whole nanoseconds, without the digits that widening a float would invent.
    return {std::round(ms * 1e6) / 1e6,
            escaped ? Timing::Doubt::work_escaped : Timing::Doubt::none};
  }

  int ordinal_;
  Telemetry telemetry_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  int l2_bytes_ = 0;
  void* filler_ = nullptr;
  volatile GateFlags* gate_ = nullptr;
  volatile GateFlags* gate_on_gpu_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int ordinal) { return std::make_unique<CudaDevice>(ordinal); }

void find_gpus(Machine& machine) {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (result != cudaSuccess || count == 0) {
    machine.why_no_gpu = explain_absence(result, driver);
    return;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) machine.gpus.push_back(describe_gpu(ordinal));
  const std::string release = driver_version();
  machine.driver = release.empty() ? "CUDA " + version_text(driver)
                                   : fmt::format("{} (CUDA {})", release, version_text(driver));
}

}  // namespace ksweep
