// The __constant__ and __device__ variables that `arguments` fills.
#pragma once

#include "outline.hpp"
#include "ptx.hpp"

namespace ksweep::source {

// These throw Failure.

// Refuses an argument for a symbol that the file lacks.
void require_declared(const std::vector<Argument>& arguments, const Outline& outline);

// Refuses a kernel that reads a variable which nothing fills: it would compute with zeros.
void require_filled(const Entry& entry, const std::vector<Variable>& variables,
                    const std::vector<Argument>& arguments, const Outline& outline);

}  // namespace ksweep::source
