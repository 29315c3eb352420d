#include "core/stopwatch.hpp"
#include "device/cuda_support.hpp"
#include "device/cupti.hpp"
#include "device/gate.hpp"
#include "device/gpu_limits.hpp"
#include "device/nvml.hpp"
#include "device/profiler_range.hpp"
#include "device/transfer.hpp"

namespace ksweep {
namespace {

// Reading or writing alone is a little faster than copying, and clocks vary.
constexpr double limit_margin = 1.25;

// Lives as long as the worker, whose exit frees all that it holds.
class CudaDevice : public Device {
 public:
  explicit CudaDevice(int ordinal)
      : ordinal_(ordinal), uuid_(describe_gpu(ordinal).uuid), telemetry_(uuid_) {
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

  std::vector<GpuStream> streams() const override { return {{ordinal_, stream_}}; }
  std::string uuid() const override { return uuid_; }
  void make_current() override { check(cudaSetDevice(ordinal_), "selecting the GPU"); }
  void synchronize() override { check(cudaDeviceSynchronize(), "the GPU stopped"); }
  void annotate(Sample& sample) override { telemetry_.annotate(sample); }
  std::optional<double> joules() override { return telemetry_.joules(); }
  std::string why_no_cupti() override { return start_cupti(); }

  void flush_cache(unsigned /*threads*/) override {
    check(cudaMemsetAsync(filler_, 0, l2_bytes_, stream_), "flushing the L2 cache");
  }

  double free_bytes() override { return free_gpu_bytes(); }

  Timing time(Timer timer, bool only_enqueues, const std::function<void()>& body) override {
    synchronize();
    if (timer == Timer::cupti) return time_by_cupti(only_enqueues, body);
    pause_cupti();
    const ProfilerRange range("run");
    if (timer == Timer::gated) return time_behind_gate(body);
    if (timer == Timer::events) {
      enqueue_between_events(body);
      return await_events(start_, stop_, *this);
    }
    const Stopwatch stopwatch;
    body();
    synchronize();
    return {stopwatch.ms()};
  }

  Limit bandwidth() override {
    if (bandwidth_ == 0) bandwidth_ = measure_copy_rate(stream_, l2_bytes_);
    return {bandwidth_, limit_margin, static_cast<double>(l2_bytes_)};
  }

  Limit fp64_rate() override {
    if (fp64_rate_ == 0) fp64_rate_ = measure_fp64_rate(stream_, ordinal_);
    // The matrix units of some GPUs double it.
    return {fp64_rate_, 2 * limit_margin};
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
  Timing time_behind_gate(const std::function<void()>& body) {
    gate_->open = 0;
    gate_->expired = 0;
    // It cannot be launched if ksweep was built for another architecture than the plugin.
    const bool is_held = enqueue_gate(gate_on_gpu_, stream_) == cudaSuccess;
    if (!is_held) cudaGetLastError();
    enqueue_between_events(body);
    gate_->open = 1;
    Timing timing = await_events(start_, stop_, *this);
    if (!is_held || gate_->expired != 0) timing.doubt = Doubt::gate_expired;
    return timing;
  }

  // The gate keeps the host's launching out of the gaps between a run's kernels.
  Timing time_by_cupti(bool is_gated, const std::function<void()>& body) {
    begin_cupti_trace();
    Doubt doubt = Doubt::none;
    if (is_gated) {
      doubt = time_behind_gate(body).doubt;
    } else {
      body();
      synchronize();
    }
    Timing timing = end_cupti_trace(gate_kernel_name);
    // CUPTI sees every stream, so no work escapes it.
    if (doubt == Doubt::gate_expired) timing.doubt = doubt;
    return timing;
  }

  // A failure here comes back when the events are read.
  void enqueue_between_events(const std::function<void()>& body) {
    cudaEventRecord(start_, stream_);
    body();
    cudaEventRecord(stop_, stream_);
  }

  int ordinal_;
  std::string uuid_;
  Telemetry telemetry_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  int l2_bytes_ = 0;
  void* filler_ = nullptr;
  volatile GateFlags* gate_ = nullptr;
  volatile GateFlags* gate_on_gpu_ = nullptr;
  double bandwidth_ = 0;
  double fp64_rate_ = 0;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int ordinal) { return std::make_unique<CudaDevice>(ordinal); }

}  // namespace ksweep
