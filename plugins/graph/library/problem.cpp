#include "ksweep/graph/problem.hpp"

#include <iostream>

namespace ksweep::graph {

GraphProblem::GraphProblem(Setup& setup, LoadOptions options) {
  const std::string spec = setup.text("graph");
  options.seed = setup.seed();
  LoadedGraph loaded;
  try {
    loaded = load_graph(spec, options);
  } catch (const NotEnoughMemory& shortage) {
    out_of_memory(shortage.what());
  }
  if (const std::string summary = loaded.report.summary(); !summary.empty()) {
    std::cerr << spec + ": " + summary + '\n';
  }
  graph = std::move(loaded.graph);
  names = std::move(loaded.names);

  setup.hash_input(graph.offset_array().data(), graph.offset_array().size_bytes());
  setup.hash_input(graph.neighbour_array().data(), graph.neighbour_array().size_bytes());
  if (!graph.weight_array().empty()) {
    setup.hash_input(graph.weight_array().data(), graph.weight_array().size_bytes());
  }
  setup.work(static_cast<double>(graph.edge_count()), "edges");
  // One id for each edge, although a traversal may need less and a search far more.
  setup.demand(
      {.bytes = static_cast<double>(graph.edge_count()) * sizeof(Vertex), .is_estimate = true});
}

void GraphProblem::check_params(const Context& context) { check_spec(context.text("graph")); }

}  // namespace ksweep::graph
