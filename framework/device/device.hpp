// A place where kernels run and are timed.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "core/machine.hpp"
#include "core/measurement.hpp"

namespace ksweep {

struct DeviceError : std::runtime_error {
  DeviceError(Status status, const std::string& message)
      : std::runtime_error(message), status(status) {}

  Status status;  // `crashed` if this process cannot use the device again
};

struct Timing {
  // Why a time may not be the kernel's.
  enum class Doubt { none, gate_expired, work_escaped };

  double ms = 0;
  Doubt doubt = Doubt::none;
};

class Device {
 public:
  virtual ~Device() = default;

  // A cudaStream_t; null on the CPU.
  virtual void* stream() const { return nullptr; }
  virtual void make_current() {}
  // Waits for all work, and throws DeviceError if any of it failed.
  virtual void synchronize() {}
  virtual void flush_cache(unsigned threads) = 0;
  // Returns once the work is done. `body` must not throw.
  virtual Timing time(Timer timer, const std::function<void()>& body) = 0;
  virtual double free_bytes() = 0;
  // Adds the clock and any throttling to a sample just taken.
  virtual void annotate(Sample& /*sample*/) {}
};

std::unique_ptr<Device> open_cpu();
std::unique_ptr<Device> open_gpu(int ordinal);

// Fills in the GPUs and the driver, or else why there are none.
void find_gpus(Machine& machine);

}  // namespace ksweep
