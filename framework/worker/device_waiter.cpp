#include "worker/device_waiter.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "worker/worker.hpp"

namespace ksweep {
namespace {

constexpr useconds_t pause_microseconds = 50'000;
// Work that comes back sooner than this has not ended, and is not waited for anew.
constexpr double lasting_peace_seconds = 60;

}  // namespace

bool DeviceWaiter::await(Device& device, ActivityReporter& activity) {
  if (!since_shared_ || since_shared_->seconds() > lasting_peace_seconds) {
    waited_seconds_ = 0;
    fmt::print(stderr, "ksweep: another program is using cuda:{}; waiting up to {:g} s for it\n",
               device.streams().front().ordinal, longest_wait_for_device_seconds);
  }
  bool is_free = false;
  activity.enter(Stage::device, 10 * longest_wait_for_device_seconds);
  while (!is_free && waited_seconds_ < longest_wait_for_device_seconds) {
    const Stopwatch waiting;
    usleep(pause_microseconds);
    is_free = !device.is_shared() && !device.is_shared();
    waited_seconds_ += waiting.seconds();
  }
  activity.enter(Stage::trial);
  since_shared_.emplace();
  return is_free;
}

}  // namespace ksweep
