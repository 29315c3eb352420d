// Host allocations that fail with a message.
#pragma once

#include <cstddef>
#include <fstream>
#include <limits>
#include <memory>
#include <string>

#include "failure.hpp"

namespace ksweep {

// The bytes that can be used without swapping; infinite where the system does not say.
inline double available_host_bytes() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    double kilobytes = 0;
    if (word == "MemAvailable:" && meminfo >> kilobytes) return kilobytes * 1024;
  }
  return std::numeric_limits<double>::infinity();
}

// Linux grants allocations that it cannot back, and kills the process later. So ask first.
inline void require_host_memory(double bytes) {
  if (bytes < 1 << 24) return;
  const double available = available_host_bytes();
  if (bytes > available) {
    out_of_memory("cannot allocate ", static_cast<long long>(bytes / 1e6), " MB on the host; ",
                  static_cast<long long>(available / 1e6), " MB are available");
  }
}

// `count` elements, not initialised.
template <class T>
std::unique_ptr<T[]> allocate_on_host(std::size_t count) {
  require_host_memory(static_cast<double>(count) * sizeof(T));
  return std::make_unique_for_overwrite<T[]>(count);
}

}  // namespace ksweep
