// A place where kernels run and are timed.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/machine.hpp"
#include "core/measurement.hpp"
#include "core/timer_choice.hpp"

namespace ksweep {

struct DeviceError : std::runtime_error {
  DeviceError(Status status, const std::string& message)
      : std::runtime_error(message), status(status) {}

  Status status;  // `crashed` if this process cannot use the device again
};

using Ranges = std::vector<std::span<const std::byte>>;

struct GpuStream {
  int ordinal;
  void* stream;  // a cudaStream_t
};

// Bytes read plus written, in memory or at best in a cache; FP64 instructions; and operations.
enum class Resource { memory, cache, fp64, fp32, tensor };

// What a device can do at best.
struct Limit {
  double rate = 0;    // a second; 0 if unknown
  double margin = 1;  // other work than the measuring kernel's may be this many times as fast
  double exempt = 0;  // the amount that a cache may absorb
};

class Device {
 public:
  virtual ~Device() = default;

  virtual std::vector<GpuStream> streams() const { return {}; }
  virtual std::string uuid() const { return ""; }
  virtual void make_current() {}
  // Waits for all work, and throws DeviceError if any of it failed.
  virtual void synchronize() {}
  // A CPU may flush only `ranges`, if there are any.
  virtual void flush_cache(Timer timer, unsigned threads, const Ranges& ranges) = 0;
  // Whether another process is working on it now.
  virtual bool is_shared() { return false; }
  virtual double free_bytes() = 0;

  // Returns once the work is done. `body` must not throw.
  virtual Timing time(const TimerSetup& setup, const std::function<void()>& body) = 0;
  // From `body`: this GPU has been given all its own work.
  virtual void end_share(unsigned /*gpu*/) {}
  // Empty if the cupti timer can be used.
  virtual std::string why_no_cupti() { return "it times only single GPUs"; }
  // Adds the clock and any throttling to a sample just taken.
  virtual void annotate(Sample& /*sample*/) {}
  // A counter of the energy used, which moves in steps.
  virtual std::optional<double> joules() { return std::nullopt; }

  // Most are measured, when they are first asked for.
  Limit limit(Resource resource) {
    if (!limits_.contains(resource)) limits_[resource] = find_limit(resource);
    return limits_[resource];
  }
  // After they were measured beside other work.
  void forget_limits() { limits_.clear(); }

  // For passing a plugin's data to other ranks.
  virtual bool is_on_gpu(const void* /*memory*/) { return false; }
  virtual void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {}

 private:
  virtual Limit find_limit(Resource /*resource*/) { return {}; }

  std::map<Resource, Limit> limits_;
};

std::unique_ptr<Device> open_cpu();
// One device for them all, with a stream for each entry.
std::unique_ptr<Device> open_gpus(const std::vector<int>& ordinals);

int count_gpus();
// Fills in the GPUs and the driver, or else why there are none.
void find_gpus(Machine& machine);

}  // namespace ksweep
