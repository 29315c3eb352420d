// Core numbers. A vertex's is the largest k for which it lies in a subgraph whose degrees are all
// at least k; the largest of them is the graph's degeneracy.
#pragma once

#include <ksweep/graph/problem.hpp>

namespace ksweep::graph::kcore {

struct Problem : GraphProblem {
  Output<Vertex> cores;

  explicit Problem(Setup& setup)
      : GraphProblem(setup), cores(setup.output<Vertex>(graph.vertex_count())) {}
  void check(Check& check) const;
  void save(const Save& save) const;
};

void add_peel(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::kcore
