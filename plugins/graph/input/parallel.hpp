// OpenMP loops whose bodies may throw.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

namespace ksweep::graph {

// Calls body(i) for each i below `count`. Of several exceptions, that of the lowest i is passed on,
// so a file's first fault is the one reported, whatever the threads did.
template <class Body>
void parallel_for(size_t count, const Body& body) {
  std::atomic<size_t> first_failed = count;
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (size_t i = 0; i < count; ++i) {
    if (i > first_failed) continue;
    try {
      body(i);
    } catch (...) {
#pragma omp critical(ksweep_graph_failure)
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// Calls body(begin, end) for ranges that together cover 0 to `count`.
template <class Body>
void parallel_ranges(size_t count, const Body& body, size_t grain = 1 << 14) {
  parallel_for((count + grain - 1) / grain,
               [&](size_t i) { body(i * grain, std::min(count, (i + 1) * grain)); });
}

// A T for each thread of a parallel_for.
template <class T>
class PerThread {
 public:
  explicit PerThread(const T& initial = {}) : slots_(omp_get_max_threads(), Slot{initial}) {}

  T& mine() { return slots_[omp_get_thread_num()].value; }

  template <class Visit>
  void for_each(const Visit& visit) {
    for (Slot& slot : slots_) visit(slot.value);
  }

 private:
  struct alignas(128) Slot {
    T value;
  };
  std::vector<Slot> slots_;
};

}  // namespace ksweep::graph
