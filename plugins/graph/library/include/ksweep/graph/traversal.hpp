// What kernels that start from one vertex share: the parameters `source` and `directed`.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "ksweep/graph/problem.hpp"

namespace ksweep::graph {

// One of a run's searches. Its results start at `offset` in the problem's output.
struct Start {
  Vertex source;
  std::size_t offset;
};

struct TraversalProblem : GraphProblem {
  TraversalProblem(Setup& setup, bool weighted);
  static void check_graph(const Context& context, bool weighted);

  // The trial's `source`. Ends the trial if the graph has no such vertex.
  Vertex source(const Context& trial) const;

  // That source, or as many random ones as the parameter `sources` says.
  std::vector<Start> starts(const Context& trial) const;
  // Of an output with an element for each search and vertex.
  std::size_t result_count() const {
    return random_sources_.empty() ? graph.vertex_count()
                                   : random_sources_.size() * graph.vertex_count();
  }

  // Ends the trial as wrong with the first fault_at(v) that is not empty. It is called in parallel.
  template <class FaultAt>
  void check_vertices(FaultAt fault_at) const {
    const Vertex count = graph.vertex_count();
    Vertex first = count;
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : first) if (count > 1 << 14)
    for (Vertex v = 0; v < count; ++v) {
      if (v < first && !fault_at(v).empty()) first = v;
    }
    if (first < count) wrong("vertex ", names.name(first), ' ', fault_at(first));
  }

 private:
  Vertex highest_degree_ = 0;
  std::vector<Vertex> random_sources_;
};

// As graph_kernel, with `source` and `directed` declared too.
template <class Problem>
Kernel<Problem> traversal_kernel(std::string name, std::string help) {
  auto described = graph_kernel<Problem>(std::move(name), std::move(help));
  add_direction(described);
  described.param("source", "",
                  {.help = "a vertex, as the file names it; empty for the one of highest degree",
                   .scope = Scope::answer});
  return described;
}

// Declares `sources`, for a kernel whose variants and check go through all of starts().
template <class Problem>
void add_sources(Kernel<Problem>& described) {
  described.param("sources", 1,
                  {.help = "makes a run this many searches, from seeded random vertices",
                   .min = 1,
                   .max = 4096,
                   .optional = true});
}

}  // namespace ksweep::graph
