// The pairs of vertices that have no edge, and are most alike.
#pragma once

#include <ksweep/graph/problem.hpp>
#include <vector>

#include "measure.hpp"

namespace ksweep::graph::link_prediction {

// Part of a measure's definition, so the problem makes them, and every device gets the same.
struct Weights {
  Input<std::uint64_t> by_degree;
  double units = 1;
};
Weights adamic_adar_weights(Setup& setup, Vertex max_degree);
Weights resource_weights(Setup& setup, Vertex max_degree);

struct Problem : GraphProblem {
  Graph known;  // what a variant may read: the graph without the edges that are held out
  Weights adamic_adar, resource;
  Output<Link> links;  // the best first

  explicit Problem(Setup& setup);
  static void check_params(const Context& context);
  void check(Check& check) const;
  void save(const Save& save) const;

  // With the weights on the host.
  Scorer scorer(const Context& trial) const;
};

// The graph without `count` of its edges, which depend only on the seed.
Graph hold_out(const Graph& graph, EdgeIndex count, std::uint64_t seed);

std::vector<Link> reference_links(const Graph& graph, Measure measure, WeightTable weight,
                                  std::size_t count);
// In plain floating point, from the measure's definition.
double plain_score(const Graph& graph, Measure measure, Vertex a, Vertex b);

void add_rounds(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::link_prediction
