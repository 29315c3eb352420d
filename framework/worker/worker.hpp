// What all of a worker's problems and trials share.
#pragma once

#include <functional>
#include <utility>

#include "core/messages.hpp"
#include "verify/memory.hpp"
#include "worker/device_waiter.hpp"
#include "worker/rank_group.hpp"

namespace ksweep {

// Keeps the coordinator told of the worker's Activity. A failure leaves it as it is, to be blamed.
class ActivityReporter {
 public:
  explicit ActivityReporter(std::function<void(const Activity&)> send) : send_(std::move(send)) {}

  // The coordinator assumes this without being told.
  void begin_request() {
    now_ = {};
    reference_limit_seconds_ = 0;
  }

  // A limit of 0 is the usual one.
  void enter(Stage stage, double limit_seconds = 0, double reference_limit_seconds = 0) {
    if (now_.is_charged() && stage == Stage::trial) return;
    now_ = {stage, "", limit_seconds};
    reference_limit_seconds_ = reference_limit_seconds;
    send_(now_);
  }

  void begin_reference(const std::string& name) {
    send_({now_.stage, name, reference_limit_seconds_});
  }
  void end_reference() { send_(now_); }

 private:
  std::function<void(const Activity&)> send_;
  Activity now_;
  double reference_limit_seconds_ = 0;
};

struct Worker {
  ActivityReporter& activity;
  RankGroup& ranks;
  DeviceWaiter& waiter;
};

// A trial's settings and the device that it runs on.
struct TrialSite : Worker {
  TrialSpec spec;
  Device& device;
  Memories memories;

  bool is_on_gpu() const { return memories.front()->ordinal() >= 0; }
};

}  // namespace ksweep
