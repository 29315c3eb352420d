// Breadth-first search: each vertex's depth below the source, and its parent in a tree of shortest
// paths. Any such tree is right.
#pragma once

#include <ksweep/graph/traversal.hpp>

namespace ksweep::graph::bfs {

// The parent and depth of a vertex that no path reaches.
inline constexpr Vertex none = ~Vertex{0};

// The source is its own parent, at depth 0.
struct alignas(8) Visit {
  Vertex parent, depth;
};

struct Problem : TraversalProblem {
  Output<Visit> visits;

  explicit Problem(Setup& setup)
      : TraversalProblem(setup, false), visits(setup.output<Visit>(result_count())) {}
  static void check_params(const Context& context) { check_graph(context, false); }
  void check(Check& check) const;
  void save(const Save& save) const;
};

void add_hybrid(Kernel<Problem>& kernel);
void add_simple(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::bfs
