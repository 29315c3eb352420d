// For each edge, how alike the neighbourhoods of its two ends are.
#pragma once

#include <ksweep/graph/problem.hpp>
#include <vector>

#include "measure.hpp"

namespace ksweep::graph::similarity {

struct Problem : GraphProblem {
  Input<EdgeIndex> edge_ends;  // for EdgeNumbers
  Output<double> scores;

  explicit Problem(Setup& setup);
  void check(Check& check) const;
  void save(const Save& save) const;
};

Measure chosen_measure(const Context& context);
// In the order of EdgeNumbers.
std::vector<double> reference_scores(const Graph& graph, Measure measure);

void add_triangles(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::similarity
