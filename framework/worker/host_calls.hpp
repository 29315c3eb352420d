// The host's side of the ABI: keeps what a plugin says during its calls.
#pragma once

#include <ksweep/abi.h>

#include <optional>
#include <string>
#include <vector>

#include "core/measurement.hpp"
#include "core/stopwatch.hpp"
#include "device/device.hpp"
#include "support/hash.hpp"
#include "verify/alteration.hpp"
#include "worker/worker.hpp"

namespace ksweep {

class AnswerFiles;

// What gives a problem's answers by running.
struct Reference {
  std::string name;
  ksweep_status (*compute)(void* problem, const ksweep_context*) = nullptr;
};

// A trial's own place for an input's values.
struct Mirror {
  const GuardedArray* input;
  std::byte* to;
};

class HostCalls {
 public:
  explicit HostCalls(const Worker& worker);
  HostCalls(const HostCalls&) = delete;
  HostCalls& operator=(const HostCalls&) = delete;

  const ksweep_host* table() const { return &table_; }

  void begin_phase(const std::string& name);
  double end_phase();
  void add_phase(const std::string& name, double ms);
  // Ends the phases that a plugin left open.
  void end_phases();
  // The same, and hands over the times gathered so far.
  std::vector<PhaseTime> take_phases();
  // With the plugin's explanation. Unverified counts as ok.
  Outcome outcome_of(ksweep_status status, const char* call);
  // Throws StepFailed unless that is ok.
  void require(ksweep_status status, const char* call);

  RankGroup& ranks;
  Arrays* arrays = nullptr;             // only while a problem is opened
  AnswerFiles* answer_files = nullptr;  // only while an answer is saved
  Alteration alteration = Alteration::none;
  bool has_real_inputs = false;  // in the problem that this one is fresh input for
  Reference reference;
  Device* device = nullptr;  // null for the calls that concern only the problem
  bool is_timing = false;    // otherwise each phase mark waits for the device
  std::string explanation;
  std::optional<Hasher> input;
  Work work;
  std::optional<Demand> demand;
  std::vector<double> shares;  // for each of this rank's GPUs, or for its CPU
  double communication_ms = 0;
  std::vector<LaunchRecord> launches;
  std::vector<Mirror> mirrors;
  std::optional<double> reported_ms;
  Values outputs;
  Values notes;
  Values settled_params;
  std::string verified_by;
  std::string warning;
  std::string why_unverified;

 private:
  struct OpenPhase {
    std::string name;
    Stopwatch stopwatch;
    double inner_ms = 0;
  };

  static HostCalls& self(const ksweep_host* host) { return *static_cast<HostCalls*>(host->state); }
  void add_launch(const ksweep_launch& launch);
  ksweep_status add_array(const ksweep_array& wanted, ksweep_array** made);
  ksweep_status write_answer(const std::string& ending, std::string_view bytes);
  void take_input(const ksweep_array& filled);
  void hash_input(const void* bytes, std::size_t count);
  void end_share(unsigned gpu, double share);
  template <class Step>
  void communicate(Step step);
  void await_device();
  bool in_reference() const;

  ActivityReporter& activity_;
  ksweep_host table_{};
  std::vector<OpenPhase> open_phases_;
  std::vector<PhaseTime> phases_;
};

}  // namespace ksweep
