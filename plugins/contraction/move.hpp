// Rearranging a tensor on the GPU.
#pragma once

#include "contraction.hpp"
#include "schedule.hpp"

namespace contraction {

// The pointers are the GPU's: to the schedule's axes, and to the move's two operands in this slice.
void launch_move(const Problem& problem, ksweep::Run& run, const Move& move, const Axis* axes,
                 const std::byte* from, std::byte* to);

}  // namespace contraction
