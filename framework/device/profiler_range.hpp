#pragma once

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace ksweep {

// Marks a stretch for ncu and nsys, if it has a name and the toolkit has NVTX's header.
struct ProfilerRange {
#ifdef NVTX_VERSION
  explicit ProfilerRange(const char* name) : is_open(name != nullptr) {
    if (is_open) nvtxRangePushA(name);
  }
  ~ProfilerRange() {
    if (is_open) nvtxRangePop();
  }
  bool is_open;
#else
  explicit ProfilerRange(const char* /*name*/) {}
#endif
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

}  // namespace ksweep
