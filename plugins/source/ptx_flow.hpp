// What a kernel's instructions do with a value.
#pragma once

#include <cstdint>

#include "ptx.hpp"

namespace ksweep::source {

// Whether it loads from the variable, and has no way to store there.
bool only_reads(const Entry& entry, const Variable& variable);

// Whether it multiplies blockIdx along `axis` by the constant `items`, and never by blockDim.
bool steps_by(const Entry& entry, std::size_t axis, std::uint64_t items);

}  // namespace ksweep::source
