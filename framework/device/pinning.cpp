#include "device/pinning.hpp"

#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include <optional>
#include <vector>

namespace ksweep {
namespace {

struct Masks {
  cpu_set_t first, all;
};

std::optional<Masks> masks;

void keep_to(const cpu_set_t& cores) { sched_setaffinity(0, sizeof cores, &cores); }

}  // namespace

void unpin_first_thread() {
  if (omp_get_proc_bind() == omp_proc_bind_false || omp_get_num_places() == 0) return;
  Masks found{};
  if (sched_getaffinity(0, sizeof found.first, &found.first) != 0) return;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &found.all);
  }
  masks = found;
  keep_to(found.all);
  // For the threads that a variant starts by itself.
  pthread_attr_t attributes;
  if (pthread_getattr_default_np(&attributes) != 0) return;
  pthread_attr_setaffinity_np(&attributes, sizeof found.all, &found.all);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

PinnedFirstThread::PinnedFirstThread() {
  if (masks) keep_to(masks->first);
}

PinnedFirstThread::~PinnedFirstThread() {
  if (masks) keep_to(masks->all);
}

unsigned start_threads(unsigned wanted) {
  unsigned count = 0;
#pragma omp parallel num_threads(wanted) reduction(+ : count)
  count = 1;
  return count;
}

}  // namespace ksweep
