// What every graph kernel's problem starts from.
#pragma once

#include <ksweep/sdk/kernel.hpp>
#include <string>
#include <utility>

#include "ksweep/graph/load.hpp"

namespace ksweep::graph {

// Loads the parameter `graph`. A kernel's problem derives from it, and adds outputs and a check.
// Its fresh input is a random part of the graph, renumbered.
struct GraphProblem {
  Graph graph;  // a view of the problem's input arrays
  VertexNames names;

  // The seed in `options` is replaced by the campaign's.
  explicit GraphProblem(Setup& setup, LoadOptions options = {});
  static void check_params(const Context& context);
};

// As ksweep::kernel, with the parameter `graph` declared.
template <class Problem>
Kernel<Problem> graph_kernel(std::string name, std::string help) {
  Kernel<Problem> described(std::move(name), std::move(help));
  described.path("graph", {.help = "a graph file, or a generator: kron:20, uniform:20, grid:99x99",
                           .choices = {"kron", "uniform", "grid"}});
  return described;
}

}  // namespace ksweep::graph
