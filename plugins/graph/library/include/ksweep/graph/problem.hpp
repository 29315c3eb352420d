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

  // Takes the seed, `columns` and, if the kernel has it, `directed` from the parameters.
  explicit GraphProblem(Setup& setup, LoadOptions options = {});
  static void check_params(const Context& context) { check_graph(context, {}); }
  static void check_graph(const Context& context, LoadOptions options);
};

// As ksweep::kernel, with the parameters `graph` and `columns` declared.
template <class Problem>
Kernel<Problem> graph_kernel(std::string name, std::string help) {
  Kernel<Problem> described(std::move(name), std::move(help));
  described.pooled_memory();
  described.path("graph", {.help = "a graph file, or a generator: kron:20, uniform:20, grid:99x99",
                           .choices = {"kron", "uniform", "grid"}});
  described.param("columns", "",
                  {.help = "a table's source, target and optional weight, as 2:3 or u:v:length",
                   .optional = true});
  return described;
}

// Declares `directed`.
template <class Problem>
void add_direction(Kernel<Problem>& described) {
  described.param("directed", false,
                  {.help = "follow arcs only as the file points them; if left out, true for a file "
                           "that declares one-way arcs",
                   .follows_input = true});
}

}  // namespace ksweep::graph
