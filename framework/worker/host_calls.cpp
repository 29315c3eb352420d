#include "worker/host_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/step_failed.hpp"
#include "worker/abi_reading.hpp"
#include "worker/answer_files.hpp"

namespace ksweep {
namespace {

// A search may launch thousands of kernels, each with its own grid.
constexpr std::size_t most_launch_records = 64;
constexpr std::size_t longest_explanation = 16384;

}  // namespace

template <class Step>
void HostCalls::communicate(Step step) {
  if (ranks.is_alone()) return;
  await_device();
  const Stopwatch stopwatch;
  step();
  communication_ms += stopwatch.ms();
}

HostCalls::HostCalls(const Worker& worker) : ranks(worker.ranks), activity_(worker.activity) {
  using Host = const ksweep_host*;
  table_.size = sizeof table_;
  table_.state = this;
  table_.explain = [](Host host, const char* message) {
    self(host).explanation = text_of(message).substr(0, longest_explanation);
  };
  table_.begin_phase = [](Host host, const char* name) { self(host).begin_phase(text_of(name)); };
  table_.end_phase = [](Host host) { return self(host).end_phase(); };
  table_.add_phase = [](Host host, const char* name, double ms) {
    self(host).add_phase(text_of(name), ms);
  };
  table_.hash_input = [](Host host, const void* bytes, std::size_t count) {
    self(host).hash_input(bytes, count);
  };
  table_.set_work = [](Host host, double amount, const char* unit) {
    self(host).work = {amount, text_of(unit)};
  };
  table_.record_launch = [](Host host, const ksweep_launch* launch) {
    self(host).add_launch(widened(launch));
  };
  table_.report_time = [](Host host, double ms) { self(host).reported_ms = ms; };
  table_.set_output = [](Host host, const ksweep_value* value) {
    self(host).outputs.insert_or_assign(text_of(value->name), value_of(*value));
  };
  table_.note = [](Host host, const ksweep_value* value) {
    self(host).notes.insert_or_assign(text_of(value->name), value_of(*value));
  };
  table_.settle_param = [](Host host, const ksweep_value* value) {
    self(host).settled_params.insert_or_assign(text_of(value->name), value_of(*value));
  };
  table_.verified_by = [](Host host, const char* method) {
    self(host).verified_by = text_of(method);
  };
  table_.warn = [](Host host, const char* message) {
    std::string& warning = self(host).warning;
    const std::string text = text_of(message).substr(0, longest_explanation);
    // Each remark on a saved answer counts, as one on a list that was cut short.
    if (self(host).answer_files == nullptr || warning.empty()) {
      warning = text;
    } else if (warning.find(text) == std::string::npos && warning.size() < longest_explanation) {
      warning += "; " + text;
    }
  };
  table_.set_demand = [](Host host, const ksweep_demand* stated) {
    const ksweep_demand least = widened(stated);
    self(host).demand = {least.bytes, least.fp64_instructions, least.is_estimate != 0};
  };
  table_.end_share = [](Host host, std::uint32_t gpu, double share) {
    self(host).end_share(gpu, share);
  };
  table_.barrier = [](Host host) { self(host).communicate([&] { self(host).ranks.barrier(); }); };
  table_.broadcast = [](Host host, void* bytes, std::size_t count, std::uint32_t root) {
    HostCalls& calls = self(host);
    calls.communicate([&] { calls.ranks.broadcast(bytes, count, root, calls.device); });
  };
  table_.all_reduce = [](Host host, void* values, std::size_t count, std::uint32_t type,
                         std::uint32_t op) {
    HostCalls& calls = self(host);
    calls.communicate([&] { calls.ranks.all_reduce(values, count, type, op, calls.device); });
  };
  table_.collectives_failed = [](Host host) { return self(host).ranks.have_parted() ? 1U : 0U; };
  table_.add_array = [](Host host, const ksweep_array* wanted, ksweep_array** made) {
    return self(host).add_array(widened(wanted), made);
  };
  table_.input_filled = [](Host host, const ksweep_array* array) { self(host).take_input(*array); };
  table_.set_reference = [](Host host, const char* name, decltype(Reference::compute) compute) {
    self(host).reference = {text_of(name), compute};
  };
  table_.mirror_input = [](Host host, const ksweep_array* input, void* to) {
    self(host).mirrors.push_back({&guarded(input), static_cast<std::byte*>(to)});
  };
  table_.write_answer = [](Host host, const char* ending, const void* bytes, std::size_t count) {
    return self(host).write_answer(text_of(ending), {static_cast<const char*>(bytes), count});
  };
  table_.mark_unverified = [](Host host, const char* reason) {
    self(host).why_unverified = text_of(reason).substr(0, longest_explanation);
  };
}

void HostCalls::begin_phase(const std::string& name) {
  if (!is_timing) await_device();
  if (name == "reference" && !in_reference()) activity_.begin_reference(reference.name);
  open_phases_.push_back({name});
}

double HostCalls::end_phase() {
  if (open_phases_.empty()) return 0;
  if (!is_timing) await_device();
  const OpenPhase phase = open_phases_.back();
  open_phases_.pop_back();
  const double whole_ms = phase.stopwatch.ms();
  if (!open_phases_.empty()) open_phases_.back().inner_ms += whole_ms;
  if (phase.name == "reference" && !in_reference()) activity_.end_reference();
  add_phase(phase.name, whole_ms - phase.inner_ms);
  return whole_ms - phase.inner_ms;
}

void HostCalls::end_phases() {
  while (!open_phases_.empty()) end_phase();
}

std::vector<PhaseTime> HostCalls::take_phases() {
  end_phases();
  return std::exchange(phases_, {});
}

Outcome HostCalls::outcome_of(ksweep_status status, const char* call) {
  const std::string reason = std::exchange(explanation, {});
  if (status == KSWEEP_OK || status == KSWEEP_UNVERIFIED) return {};
  const Status failure = status == KSWEEP_OUT_OF_MEMORY ? Status::out_of_memory
                         : status == KSWEEP_SKIPPED     ? Status::skipped
                         : status == KSWEEP_WRONG       ? Status::wrong
                                                        : Status::error;
  return {failure, reason.empty() ? fmt::format("the plugin's {} gave no reason", call) : reason};
}

void HostCalls::require(ksweep_status status, const char* call) {
  const Outcome outcome = outcome_of(status, call);
  if (outcome.status != Status::ok) throw StepFailed(outcome.status, outcome.message);
}

void HostCalls::add_phase(const std::string& name, double ms) {
  if (!std::isfinite(ms)) return;
  const auto known = std::ranges::find(phases_, name, &PhaseTime::name);
  if (known == phases_.end()) {
    phases_.push_back({name, ms});
  } else {
    known->ms += ms;
  }
}

void HostCalls::add_launch(const ksweep_launch& launch) {
  const LaunchRecord record{launch.swept != 0, shape_of(launch.block), shape_of(launch.grid),
                            launch.registers,  launch.shared_bytes,    launch.occupancy};
  const auto same = std::ranges::find_if(launches, [&](const LaunchRecord& other) {
    return other.swept == record.swept && other.block == record.block &&
           other.grid == record.grid && other.registers == record.registers &&
           other.shared_bytes == record.shared_bytes;
  });
  if (same != launches.end()) {
    ++same->count;
  } else if (launches.size() < most_launch_records) {
    launches.push_back(record);
  }
}

ksweep_status HostCalls::add_array(const ksweep_array& wanted, ksweep_array** made) {
  try {
    if (arrays == nullptr) throw StepFailed(Status::error, "only open may add an array");
    *made = &arrays->add(wanted);
    return KSWEEP_OK;
  } catch (const StepFailed& failure) {
    explanation = failure.what();
    return failure.status == Status::out_of_memory ? KSWEEP_OUT_OF_MEMORY : KSWEEP_ERROR;
  }
}

ksweep_status HostCalls::write_answer(const std::string& ending, std::string_view bytes) {
  try {
    if (answer_files == nullptr) throw StepFailed(Status::error, "only save may write an answer");
    answer_files->append(ending, bytes);
    return KSWEEP_OK;
  } catch (const StepFailed& failure) {
    explanation = failure.what();
    return KSWEEP_ERROR;
  }
}

void HostCalls::take_input(const ksweep_array& filled) {
  const GuardedArray& array = guarded(&filled);
  alter(array, alteration, has_real_inputs);
  hash_input(array.host, array.bytes());
}

void HostCalls::hash_input(const void* bytes, std::size_t count) {
  (input ? *input : input.emplace()).add(bytes, count);
}

void HostCalls::end_share(unsigned gpu, double share) {
  if (!is_timing || gpu >= shares.size()) return;
  shares[gpu] = std::isfinite(share) ? share : 0;
  device->end_share(gpu);
}

void HostCalls::await_device() {
  try {
    if (device != nullptr) device->synchronize();
  } catch (const DeviceError&) {
    // No exception may pass through the plugin. The error stays, and is met again after its call.
    return;
  }
}

bool HostCalls::in_reference() const {
  return std::ranges::count(open_phases_, "reference", &OpenPhase::name) > 0;
}

}  // namespace ksweep
