// The problem of finding each clique of k vertices with its star: the vertices next to all of it.
#pragma once

#include <ksweep/graph/problem.hpp>

#include "digest.hpp"

namespace ksweep::graph::clique_stars {

inline constexpr unsigned largest_k = 32;

struct Problem : GraphProblem {
  Output<Totals> totals;

  explicit Problem(Setup& setup) : GraphProblem(setup), totals(setup.output<Totals>(1)) {}
  void check(Check& check) const;
  void save(const Save& save) const;
};

inline unsigned clique_size(const Context& trial) { return static_cast<unsigned>(trial.size("k")); }

Totals reference_totals(const Graph& graph, unsigned k);

void add_bitset(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::clique_stars
