// Connected components. Two vertices get the same label exactly when a path joins them. A label is
// any number below the vertex count; the bundled variants use the component's least vertex.
#pragma once

#include <ksweep/graph/problem.hpp>

namespace ksweep::graph::components {

struct Problem : GraphProblem {
  Output<Vertex> labels;

  explicit Problem(Setup& setup)
      : GraphProblem(setup), labels(setup.output<Vertex>(graph.vertex_count())) {}
  void check(Check& check) const;
  void save(const Save& save) const;
};

void add_afforest(Kernel<Problem>& kernel);
void add_simple(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::components
