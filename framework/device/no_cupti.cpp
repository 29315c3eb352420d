// Stands in for cupti.cpp where the toolkit lacks CUPTI's headers.
#include "device/cupti.hpp"

namespace ksweep {

std::string start_cupti() {
  return "ksweep was built without CUPTI's headers; install them (cuda-cupti-dev) and build again";
}
void begin_cupti_trace() {}
Timing end_cupti_trace(const std::string& /*ignored_kernel*/) { return {}; }
void pause_cupti() {}

}  // namespace ksweep
