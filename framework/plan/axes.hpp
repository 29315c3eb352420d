// The block, grid, threads and ranks axes. Everything here throws InputError.
#pragma once

#include <string>
#include <vector>

#include "core/machine.hpp"
#include "core/shape.hpp"
#include "plan/devices.hpp"
#include "plan/experiment.hpp"

namespace ksweep {

// "auto", or an axis that was left out, gives a shape that is not set.
std::vector<Shape> check_shapes(const Axis& shapes);
// "all", or an axis that was left out, gives 0.
std::vector<unsigned> check_threads(const Axis& threads);
std::vector<unsigned> check_ranks(const Axis& ranks, const Machine& machine);
// What "all" threads are for each of this many ranks.
unsigned cores_of_rank(const Machine& machine, unsigned ranks);

// Why no GPU can launch this; empty if one can.
std::string launch_limit(const Shape& block, const Shape& grid);

}  // namespace ksweep
