#include "ksweep/graph/problem.hpp"

#include <iostream>
#include <set>

#include "random_part.hpp"

namespace ksweep::graph {
namespace {

LoadOptions with_params(const Context& context, LoadOptions options) {
  options.seed = context.seed();
  if (context.has("columns")) options.columns = context.text("columns");
  if (context.has("directed")) options.directed = context.flag("directed");
  options.follows_arcs = context.is_unsettled("directed");
  return options;
}

LoadedGraph load(const Setup& setup, const LoadOptions& options) {
  const std::string spec = setup.text("graph");
  LoadedGraph loaded = load_graph(spec, options);
  if (options.follows_arcs && loaded.graph.is_directed()) setup.settle("directed", true);
  if (const std::vector<std::string> remarks = loaded.report.remarks(); !remarks.empty()) {
    // A sweep may pose many problems about one graph.
    static std::set<std::string> printed;
    const std::string line = spec + ": " + loaded.report.summary() + '\n';
    if (printed.insert(line).second) std::cerr << line;
    setup.note("graph", remarks);
  }
  return loaded;
}

// Renumbering alone would leave every count as it is, and cost a second reference in full.
LoadedGraph take_part_of_original(const Setup& setup, const LoadOptions& options) {
  const Graph whole =
      Graph::view_of(setup.original<EdgeIndex>("offsets"), setup.original<Vertex>("neighbours"),
                     setup.original<Weight>("weights"), options.directed);
  Graph part = random_part(whole, setup.seed());
  const Vertex count = part.vertex_count();
  return {std::move(part), {.count = count}};
}

}  // namespace

GraphProblem::GraphProblem(Setup& setup, LoadOptions options) {
  options = with_params(setup, std::move(options));
  LoadedGraph loaded;
  try {
    loaded = setup.is_fresh() ? take_part_of_original(setup, options) : load(setup, options);
  } catch (const NotEnoughMemory& shortage) {
    out_of_memory(shortage.what());
  }
  names = std::move(loaded.names);
  const auto offsets = setup.structure("offsets", loaded.graph.offset_array()).host;
  const auto neighbours = setup.structure("neighbours", loaded.graph.neighbour_array()).host;
  std::span<const Weight> weights;
  if (options.weighted) weights = setup.structure("weights", loaded.graph.weight_array()).host;
  graph = Graph::view_of(offsets, neighbours, weights, loaded.graph.is_directed());

  setup.work(static_cast<double>(graph.edge_count()), "edges");
  // One id for each edge, although a traversal may need less and a search far more.
  setup.demand(
      {.bytes = static_cast<double>(graph.edge_count()) * sizeof(Vertex), .is_estimate = true});
}

void GraphProblem::check_graph(const Context& context, LoadOptions options) {
  check_spec(context.text("graph"), with_params(context, std::move(options)));
}

}  // namespace ksweep::graph
