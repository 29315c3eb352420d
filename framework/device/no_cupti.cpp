// Stands in for cupti.cpp where the toolkit lacks CUPTI's headers.
#include "device/cupti.hpp"

namespace ksweep {

void load_cupti() {}
std::string start_cupti() {
  return "ksweep was built without CUPTI's headers; install them (cuda-cupti-dev) and build again";
}
void begin_cupti_trace(bool /*is_serial*/) {}
std::uint64_t cupti_now() { return 0; }
Trace end_cupti_trace(const std::string& /*marker*/, std::uint64_t /*from_ns*/,
                      std::uint64_t /*to_ns*/) {
  return {};
}
void pause_cupti() {}

}  // namespace ksweep
