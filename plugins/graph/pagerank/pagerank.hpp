// PageRank (Page, Brin, Motwani and Winograd, 1999) by power iteration. In a step,
// each vertex divides the fraction `damping` of its rank among its arcs, or among all vertices if
// it is a sink, and the rest goes to all vertices. So the ranks always add up to 1. The last step
// is the first whose changes add up to at most `tolerance`.
#pragma once

#include <cstdint>
#include <ksweep/graph/csr.hpp>
#include <ksweep/graph/problem.hpp>

namespace ksweep::graph::pagerank {

// A trial's parameters, and what follows from them.
struct Rule {
  double damping, tolerance;
  Vertex vertex_count;
  // Exact arithmetic would be well within the tolerance by then, so only rounding gets this far.
  std::uint32_t most_iterations;

  Rule(const Context& trial, const Graph& graph);

  // How far each rank of a step may be off, relative to itself. Errors up to this, together with
  // the last step's changes, leave a residual within the tolerance.
  double step_error() const { return tolerance * (1 - damping); }
  // Whether what a vertex sends along an arc, its share, may be rounded to a float.
  bool allows_floats() const { return step_error() >= 1e-6; }

  // Equal ranks, but for the sinks'. Where those are isolated, as in any undirected graph, this is
  // their final rank; draining them step by step can be the slowest part of converging.
  KSWEEP_HOST_DEVICE double first_rank(bool is_sink, double sink_count) const {
    return (is_sink ? 1 - damping : 1) / (vertex_count - damping * sink_count);
  }
  // What every vertex receives besides its arcs' shares.
  KSWEEP_HOST_DEVICE double base_rank(double rank_of_sinks) const {
    return (1 - damping + damping * rank_of_sinks) / vertex_count;
  }
  KSWEEP_HOST_DEVICE bool stops(std::uint32_t iterations, double change) const {
    return change <= tolerance || iterations >= most_iterations;
  }
};

struct Problem : GraphProblem {
  // The ranks after the last step and before it. With both, the check can hold every vertex to far
  // less than the tolerance, which may well exceed a whole rank.
  Output<double> ranks, previous;
  Output<std::uint32_t> iterations;

  explicit Problem(Setup& setup);
  void check(Check& check) const;
  void save(const Save& save) const;
};

void add_binned(Kernel<Problem>& kernel);
void add_simple(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::pagerank
