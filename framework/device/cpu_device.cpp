#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/stopwatch.hpp"
#include "device/cpu_limits.hpp"
#include "device/device.hpp"
#include "device/host.hpp"
#include "device/profiler_range.hpp"
#include "ksweep/sdk/host_memory.hpp"

namespace ksweep {
namespace {

class CpuDevice : public Device {
 public:
  // The trial's own threads read, so that their private caches are emptied too.
  void flush_cache(unsigned threads) override {
    constexpr std::size_t line_bytes = 64;
    constexpr std::size_t most_bytes = std::size_t{512} << 20;
    if (filler_.empty()) filler_.assign(std::min(2 * largest_cache_bytes(), most_bytes), 1);
    const volatile std::uint8_t* bytes = filler_.data();
#pragma omp parallel for num_threads(threads)
    for (std::size_t i = 0; i < filler_.size(); i += line_bytes) {
      [[maybe_unused]] const std::uint8_t byte = bytes[i];
    }
  }

  Timing time(Timer /*timer*/, bool /*only_enqueues*/, const std::function<void()>& body) override {
    const ProfilerRange range("run");
    const Stopwatch stopwatch;
    body();
    return {stopwatch.ms()};
  }

  double free_bytes() override { return available_host_bytes(); }

  Limit bandwidth() override {
    if (bandwidth_ == 0) bandwidth_ = measure_cpu_copy_rate();
    // Each core's own caches, and other sockets', come on top of the largest.
    return {bandwidth_, limit_margin, 4 * static_cast<double>(largest_cache_bytes())};
  }

  Limit fp64_rate() override {
    if (fp64_rate_ == 0) fp64_rate_ = measure_cpu_fp64_rate();
    return {fp64_rate_, limit_margin};
  }

 private:
  // Wide, since other programs may have slowed the measurement.
  static constexpr double limit_margin = 4;

  std::vector<std::uint8_t> filler_;
  double bandwidth_ = 0;
  double fp64_rate_ = 0;
};

}  // namespace

std::unique_ptr<Device> open_cpu() { return std::make_unique<CpuDevice>(); }

}  // namespace ksweep
