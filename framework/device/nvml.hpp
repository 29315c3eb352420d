// Clocks, throttling and energy from NVML, which comes with the driver. Without it, nothing is
// known.
#pragma once

#include <optional>
#include <string>

#include "core/measurement.hpp"
#include "core/stopwatch.hpp"

namespace ksweep {

// As in "580.65.06"; empty if unknown.
std::string driver_version();

class Telemetry {
 public:
  explicit Telemetry(const std::string& uuid);
  void annotate(Sample& sample);
  std::optional<double> joules() const;
  // The share of the last moment in which any process had a kernel running.
  unsigned busy_percent() const;

 private:
  void* handle_ = nullptr;
  std::optional<Stopwatch> since_reading_;
  unsigned clock_mhz_ = 0;
  std::string throttled_;
};

}  // namespace ksweep
