// Stands in for CUPTI, and reports what a test tells it to. It refuses to trace if the variable
// SCRIPTED_CUPTI_REFUSES is set.
#pragma once

#include <cstdint>

namespace ksweep::test::scripted_cupti {

// Each is reported at the next flush, if its kind is being traced now.
void kernel(const char* name, std::uint64_t start_ns, std::uint64_t end_ns,
            std::uint32_t stream = 0);
void fill(std::uint64_t start_ns, std::uint64_t end_ns);
void copy(std::uint64_t start_ns, std::uint64_t end_ns);
// The call that launched the last of those.
void call(std::uint64_t start_ns, std::uint64_t end_ns, std::uint32_t thread);

bool is_tracing();

}  // namespace ksweep::test::scripted_cupti
