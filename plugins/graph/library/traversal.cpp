#include "ksweep/graph/traversal.hpp"

namespace ksweep::graph {

TraversalProblem::TraversalProblem(Setup& setup, bool weighted)
    : GraphProblem(setup, {.weighted = weighted}) {
  if (graph.vertex_count() == 0) fail("the graph has no vertex to start from; give another graph");
  for (Vertex v = 1; v < graph.vertex_count(); ++v) {
    if (graph.degree(v) > graph.degree(highest_degree_)) highest_degree_ = v;
  }
}

void TraversalProblem::check_graph(const Context& context, bool weighted) {
  GraphProblem::check_graph(context, {.weighted = weighted});
}

Vertex TraversalProblem::source(const Context& trial) const {
  const std::string name = trial.text("source");
  if (name.empty() || trial.is_fresh()) return highest_degree_;
  if (const auto found = names.find(name)) return *found;
  fail("the source '", name, "' is not in the graph, whose ", graph.vertex_count(),
       " vertices are named from '", names.name(0), "' to '", names.name(graph.vertex_count() - 1),
       "'; name one as the file does, or leave source out to start from '",
       names.name(highest_degree_), "'");
}

}  // namespace ksweep::graph
