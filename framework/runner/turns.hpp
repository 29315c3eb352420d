// Keeps trials that would disturb each other apart: GPUs work side by side, and whatever is timed
// on the host has the machine to itself.
#pragma once

#include <mutex>
#include <shared_mutex>

namespace ksweep {

class Turns {
 public:
  template <class Step>
  auto take(bool alone, Step step) {
    // Everyone passes the turnstile, so that busy GPUs cannot keep a CPU trial waiting for ever.
    std::unique_lock turnstile(turnstile_);
    if (alone) {
      const std::unique_lock lock(machine_);
      return step();
    }
    const std::shared_lock lock(machine_);
    turnstile.unlock();
    return step();
  }

 private:
  std::mutex turnstile_;
  std::shared_mutex machine_;
};

}  // namespace ksweep
