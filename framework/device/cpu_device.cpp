#include "core/stopwatch.hpp"
#include "device/cpu_flush.hpp"
#include "device/cpu_limits.hpp"
#include "device/device.hpp"
#include "device/host.hpp"
#include "device/profiler_range.hpp"
#include "ksweep/sdk/host_memory.hpp"

namespace ksweep {
namespace {

class CpuDevice : public Device {
 public:
  void flush_cache(Timer /*timer*/, unsigned threads, const Ranges& ranges) override {
    flush_.flush(ranges, threads);
  }

  Timing time(const TimerSetup& setup, const std::function<void()>& body) override {
    const ProfilerRange range(setup.is_trials_own ? "run" : nullptr);
    const Stopwatch stopwatch;
    body();
    return {stopwatch.ms()};
  }

  double free_bytes() override { return available_host_bytes(); }

 private:
  // Wide, since other programs may have slowed the measurement.
  static constexpr double limit_margin = 4;
  // No core moves more than three lines a cycle, or runs above 6 GHz.
  static constexpr double most_bytes_of_core = 192 * 6e9;
  // Matrix units for narrow types are this much faster than vectors of floats.
  static constexpr double narrow_margin = 64;

  Limit find_limit(Resource resource) override {
    switch (resource) {
      case Resource::memory:
        // Each core's own caches, and other sockets', come on top of the largest.
        return {measure_cpu_copy_rate(), limit_margin,
                4 * static_cast<double>(largest_cache_bytes())};
      case Resource::cache:
        return {most_bytes_of_core * usable_cores()};
      case Resource::fp64:
        return {measure_cpu_fp64_rate(), limit_margin};
      case Resource::fp32:
        // A vector holds twice as many, and a multiply-add is two operations.
        return {4 * limit(Resource::fp64).rate, narrow_margin * limit_margin};
      default:
        return {};
    }
  }

  CpuFlush flush_;
};

}  // namespace

std::unique_ptr<Device> open_cpu() { return std::make_unique<CpuDevice>(); }

}  // namespace ksweep
