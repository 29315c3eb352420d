// A place where kernels run and are timed.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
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

struct Timing {
  double ms = 0;
  Doubt doubt = Doubt::none;
  std::vector<Part> parts;
};

struct GpuStream {
  int ordinal;
  void* stream;  // a cudaStream_t
};

// What a device has been measured to do at best.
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
  virtual void flush_cache(unsigned threads) = 0;
  virtual double free_bytes() = 0;

  // Returns once the work is done. `body` must not throw. `only_enqueues` lets the cupti timer
  // use the gate too.
  virtual Timing time(Timer timer, bool only_enqueues, const std::function<void()>& body) = 0;
  // From `body`: this GPU has been given all its own work.
  virtual void end_share(unsigned /*gpu*/) {}
  // Empty if the cupti timer can be used.
  virtual std::string why_no_cupti() { return "it times only single GPUs"; }
  // Adds the clock and any throttling to a sample just taken.
  virtual void annotate(Sample& /*sample*/) {}
  // A counter of the energy used, which moves in steps.
  virtual std::optional<double> joules() { return std::nullopt; }

  // Measured when first asked for: bytes read plus written by a copy, and FP64 instructions.
  virtual Limit bandwidth() { return {}; }
  virtual Limit fp64_rate() { return {}; }

  // For passing a plugin's data to other ranks.
  virtual bool is_on_gpu(const void* /*memory*/) { return false; }
  virtual void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {}
};

std::unique_ptr<Device> open_cpu();
// One device for them all, with a stream for each entry.
std::unique_ptr<Device> open_gpus(const std::vector<int>& ordinals);

int count_gpus();
// Fills in the GPUs and the driver, or else why there are none.
void find_gpus(Machine& machine);

}  // namespace ksweep
