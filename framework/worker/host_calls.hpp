// The host's side of the ABI: keeps what a plugin says during its calls.
#pragma once

#include <ksweep/abi.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/measurement.hpp"
#include "core/stopwatch.hpp"
#include "device/device.hpp"
#include "support/hash.hpp"
#include "worker/rank_group.hpp"

namespace ksweep {

// Called with false as a reference computation begins, and with true as it ends.
using ChargingListener = std::function<void(bool)>;

class HostCalls {
 public:
  HostCalls(ChargingListener set_charging, RankGroup& ranks);
  HostCalls(const HostCalls&) = delete;
  HostCalls& operator=(const HostCalls&) = delete;

  const ksweep_host* table() const { return &table_; }

  void begin_phase(const std::string& name);
  double end_phase();
  // Ends the phases that a plugin left open, and hands over the times gathered so far.
  std::vector<PhaseTime> take_phases();
  // Throws StepFailed, with the plugin's explanation, unless `status` is ok or unverified.
  void require(ksweep_status status, const char* call);

  RankGroup& ranks;
  Device* device = nullptr;  // null for the calls that concern only the problem
  bool is_timing = false;    // otherwise each phase mark waits for the device
  std::string explanation;
  std::optional<Hasher> input;
  Work work;
  std::optional<Demand> demand;
  std::vector<double> shares;  // for each of this rank's GPUs, or for its CPU
  double communication_ms = 0;
  std::vector<LaunchRecord> launches;
  std::optional<double> reported_ms;
  Values outputs;
  std::string verified_by;
  std::string warning;

 private:
  struct OpenPhase {
    std::string name;
    Stopwatch stopwatch;
    double inner_ms = 0;
  };

  static HostCalls& self(const ksweep_host* host) { return *static_cast<HostCalls*>(host->state); }
  void add_phase(const std::string& name, double ms);
  void add_launch(const ksweep_launch& launch);
  void end_share(unsigned gpu, double share);
  template <class Step>
  void communicate(Step step);
  void await_device();
  bool in_reference() const;

  ChargingListener set_charging_;
  ksweep_host table_{};
  std::vector<OpenPhase> open_phases_;
  std::vector<PhaseTime> phases_;
};

}  // namespace ksweep
