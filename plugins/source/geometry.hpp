// The grids and blocks of a file's kernels. Everything here throws Failure.
#pragma once

#include "job.hpp"
#include "ptx.hpp"

namespace ksweep::source {

// From an expression for each side.
Shape shape_of(const Texts& sides, const Names& names);

// The blocks that cover `size` if each takes `per_block` items, or else one a thread. Not set if
// there is no size.
Shape covering_grid(const std::vector<std::uint64_t>& size, Shape block, const Texts& per_block,
                    const Names& names);

// Not set if the kernel is to get as many blocks as the GPU holds.
Shape grid_of(const Program& program, const Job& job, const Context& trial);

Launch function_launch(const Program& program, const Job& job, const Entry& entry,
                       const Context& trial);
Launch reference_launch(const Program& program, const Job& job, const Entry& entry,
                        const Context& trial);

}  // namespace ksweep::source
