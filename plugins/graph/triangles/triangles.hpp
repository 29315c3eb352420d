// The triangle-counting problem, and its variants' entry points.
#pragma once

#include <cstdint>

#include "ksweep/graph/problem.hpp"

namespace ksweep::graph::triangles {

struct Problem : GraphProblem {
  Output<std::uint64_t> count;

  explicit Problem(Setup& setup) : GraphProblem(setup), count(setup.output<std::uint64_t>(1)) {}
  void check(Check& check) const;
};

void add_bitmap(Kernel<Problem>& kernel);
void add_simple(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::triangles
