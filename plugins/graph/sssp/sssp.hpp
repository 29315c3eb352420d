// Shortest paths from one source. A path's length is its weights added up in order, as doubles.
// Rounding keeps the order of sums, so each vertex has exactly one right distance.
#pragma once

#include <ksweep/graph/traversal.hpp>
#include <limits>

namespace ksweep::graph::sssp {

inline constexpr Weight unreached = std::numeric_limits<Weight>::infinity();

struct Problem : TraversalProblem {
  Output<Weight> distances;

  explicit Problem(Setup& setup);
  static void check_params(const Context& context) { check_graph(context, true); }
  void check(Check& check) const;
  void save(const Save& save) const;

 private:
  bool has_whole_weights_;  // for the check alone: a variant finds out on its own time
};

void add_near_far(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::sssp
