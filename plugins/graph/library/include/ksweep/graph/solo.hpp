// What lets one piece of code run both in a team of GPU lanes and in a single CPU thread.
#pragma once

#include <cstdint>

#include "ksweep/graph/csr.hpp"

namespace ksweep::graph {

// A Team (team.cuh) of one thread.
struct Solo {
  KSWEEP_HOST_DEVICE static constexpr unsigned size() { return 1; }
  KSWEEP_HOST_DEVICE static constexpr unsigned lane() { return 0; }
  KSWEEP_HOST_DEVICE static constexpr bool is_leader() { return true; }
  static void sync() {}
  static unsigned ballot(bool vote) { return vote ? 1 : 0; }
  static bool any(bool vote) { return vote; }
  static unsigned rank(unsigned /*votes*/) { return 0; }
  static auto broadcast(auto value) { return value; }
  static auto sum(auto value) { return value; }
  static auto largest(auto value) { return value; }
};

// Returns the old value. Relaxed, as CUDA's atomics are.
KSWEEP_HOST_DEVICE inline std::uint64_t atomic_add(std::uint64_t* counter, std::uint64_t amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), amount);
#else
  return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

KSWEEP_HOST_DEVICE inline void atomic_max(std::uint64_t* largest, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<unsigned long long*>(largest), value);
#else
  std::uint64_t seen = __atomic_load_n(largest, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(largest, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

KSWEEP_HOST_DEVICE inline std::uint64_t atomic_read(const std::uint64_t* counter) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile std::uint64_t*>(counter);
#else
  return __atomic_load_n(counter, __ATOMIC_RELAXED);
#endif
}

}  // namespace ksweep::graph
