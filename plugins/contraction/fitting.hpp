// The order and the slices that a trial's parameters ask for. They read no values, so choosing them
// is set-up.
#pragma once

#include "contraction.hpp"
#include "slicing.hpp"

namespace contraction {

// Slices repeat the work that their indices are not in.
inline constexpr double most_slicing_overhead = 1000;

// Enough for each of the trial's GPUs or ranks to have one.
std::size_t least_slices(const ksweep::Run& run);

// Ends the trial as out of memory if no slicing fits its workspace.
SlicedOrder slice_to_fit(const Problem& problem, ksweep::Run& run);

// Stores with the trial what it uses.
void note_plan(const Problem& problem, const ksweep::Run& run, double slices,
               double workspace_bytes, double multiplications);

}  // namespace contraction
