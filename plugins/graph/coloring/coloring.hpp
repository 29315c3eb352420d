// Vertex colouring: neighbours get different colours, numbered from 0.
#pragma once

#include <cstdint>
#include <ksweep/graph/problem.hpp>

namespace ksweep::graph::coloring {

using Color = std::uint32_t;

struct Problem : GraphProblem {
  Output<Color> colors;

  explicit Problem(Setup& setup)
      : GraphProblem(setup), colors(setup.output<Color>(graph.vertex_count())) {}
  void check(Check& check) const;
  void save(const Save& save) const;
};

void add_greedy(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::coloring
