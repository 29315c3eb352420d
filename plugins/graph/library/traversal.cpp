#include "ksweep/graph/traversal.hpp"

namespace ksweep::graph {

namespace {

// As the GAP suite does: with repeats, among the vertices that an arc leaves.
std::vector<Vertex> draw_sources(const Graph& graph, std::size_t count, std::uint64_t seed) {
  std::vector<Vertex> candidates;
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    if (graph.degree(v) > 0) candidates.push_back(v);
  }
  std::vector<Vertex> sources(count);
  for (std::size_t i = 0; i < count && !candidates.empty(); ++i) {
    sources[i] = candidates[random_bits(seed, i) % candidates.size()];
  }
  return sources;
}

}  // namespace

TraversalProblem::TraversalProblem(Setup& setup, bool weighted)
    : GraphProblem(setup, {.weighted = weighted}) {
  if (graph.vertex_count() == 0) fail("the graph has no vertex to start from; give another graph");
  for (Vertex v = 1; v < graph.vertex_count(); ++v) {
    if (graph.degree(v) > graph.degree(highest_degree_)) highest_degree_ = v;
  }
  if (!setup.has("sources")) return;
  random_sources_ = draw_sources(graph, setup.size("sources"), setup.seed());
  setup.work(static_cast<double>(random_sources_.size() * graph.edge_count()), "edges");
}

void TraversalProblem::check_graph(const Context& context, bool weighted) {
  GraphProblem::check_graph(context, {.weighted = weighted});
}

std::vector<Start> TraversalProblem::starts(const Context& trial) const {
  if (random_sources_.empty()) return {{source(trial), 0}};
  if (!trial.text("source").empty()) fail("source and sources are both given; keep one");
  std::vector<Start> all;
  all.reserve(random_sources_.size());
  for (const Vertex v : random_sources_) all.push_back({v, all.size() * graph.vertex_count()});
  return all;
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
