// The triangle-counting problem, and its variants' entry points.
#pragma once

#include <cstdint>

#include "ksweep/graph/csr.hpp"
#include "ksweep/graph/problem.hpp"

namespace ksweep::graph::triangles {

struct Problem : GraphProblem {
  Output<std::uint64_t> count;

  explicit Problem(Setup& setup) : GraphProblem(setup), count(setup.output<std::uint64_t>(1)) {}
  void check(Check& check) const;
  void save(const Save& save) const;
};

// A GPU's or rank's part of the work: every `step`th item from `first` on. Neighbouring items cost
// about the same, so that is fair.
struct Turn {
  unsigned first, step;

  explicit Turn(Run& run) : first(run.part()), step(run.parts()) { run.record_share(1.0 / step); }
  KSWEEP_HOST_DEVICE std::uint64_t count_of(std::uint64_t items) const {
    return (items + step - 1 - first) / step;
  }
  KSWEEP_HOST_DEVICE std::uint64_t item(std::uint64_t own) const { return own * step + first; }
};

void add_bitmap(Kernel<Problem>& kernel);
void add_simple(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::triangles
