// Emptying the CPU's caches before a run.
#pragma once

#include <cstdint>
#include <vector>

#include "device/device.hpp"

namespace ksweep {

class CpuFlush {
 public:
  // Evicts just these ranges, or with none everything, which takes far longer.
  void flush(const Ranges& ranges, unsigned threads);

 private:
  std::vector<std::uint8_t> filler_;
};

}  // namespace ksweep
