// The problem of counting maximal cliques, and its variants' entry points.
#pragma once

#include <cstdint>

#include "ksweep/graph/problem.hpp"

namespace ksweep::graph::maximal_cliques {

struct Answer {
  std::uint64_t count;
  std::uint64_t largest;
};

struct Problem : GraphProblem {
  Output<Answer> answer;

  explicit Problem(Setup& setup) : GraphProblem(setup), answer(setup.output<Answer>(1)) {}
  void check(Check& check) const;
  void save(const Save& save) const;
};

void add_bitset(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::maximal_cliques
