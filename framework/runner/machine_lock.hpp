// Makes the ksweep processes of one machine take turns, whoever started them. The system holds the
// locks, so a process that is killed holds nothing.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/machine.hpp"

namespace ksweep {

// Hears for whom a lock has been waiting, as in "cuda:0, which ksweep process 12 of root is using".
using WaitListener = std::function<void(const std::string&)>;

// What is locked: numbered slots of one file.
struct Lockable {
  std::string file;
  std::string name;
  std::vector<long> slots;

  bool operator==(const Lockable&) const = default;
};

// Those that this process may run on.
const Lockable& own_cores();
Lockable gpus_of(const DeviceInfo& device);

// Workers get this, since a ksweep that a trial starts must not wait for the turn that it is in.
constexpr const char* no_locks_setting = "KSWEEP_LOCK_DIR=off";

class MachineLock {
 public:
  // Waits for its turn, and throws Stopped if the campaign is stopped meanwhile. Without a usable
  // file it holds nothing.
  MachineLock(Lockable lockable, bool is_exclusive, const WaitListener& waiting);
  ~MachineLock();
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;

  const Lockable& lockable() const { return lockable_; }
  // Whether another is waiting for it.
  bool is_wanted() const;

 private:
  // Returns a slot that is in the way, or -1.
  long try_lock(long offset, short type) const;
  void await(long offset, short type, const WaitListener& waiting) const;
  std::string holder_of(long slot) const;

  Lockable lockable_;
  int file_ = -1;
};

}  // namespace ksweep
