// OpenMP pins the first thread to one core for good, and whatever it starts would inherit that. So
// that thread is pinned only while it works with the others.
#pragma once

namespace ksweep {

// First of all in a worker. Does nothing unless OpenMP pins.
void unpin_first_thread();

class PinnedFirstThread {
 public:
  PinnedFirstThread();
  ~PinnedFirstThread();
  PinnedFirstThread(const PinnedFirstThread&) = delete;
  PinnedFirstThread& operator=(const PinnedFirstThread&) = delete;
};

// Starts OpenMP's threads if need be, and returns how many of those wanted it allows.
unsigned start_threads(unsigned wanted);

}  // namespace ksweep
