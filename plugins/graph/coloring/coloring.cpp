// The kernel and its check, which accepts any proper colouring and counts its colours.
#include "coloring.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <vector>

namespace ksweep::graph::coloring {
namespace {

std::size_t count_colors(const Problem& problem) {
  std::vector<bool> is_used(problem.graph.vertex_count());
  for (Vertex v = 0; v < problem.graph.vertex_count(); ++v) {
    const Color color = problem.colors.host[v];
    if (color >= is_used.size()) {
      wrong("vertex ", problem.names.name(v), " has the colour ", color,
            "; colours must be below the number of vertices, ", is_used.size());
    }
    is_used[color] = true;
  }
  return std::count(is_used.begin(), is_used.end(), true);
}

void require_proper(const Problem& problem) {
  const Graph& graph = problem.graph;
  const std::span<const Color> colors = problem.colors.host;
  const auto clash = [&](Vertex v) {
    const auto neighbours = graph.neighbours(v);
    const auto found =
        std::ranges::find(neighbours, colors[v], [&](Vertex u) { return colors[u]; });
    return found == neighbours.end() ? v : *found;
  };
  Vertex first = graph.vertex_count();
#pragma omp parallel for schedule(dynamic, 256) reduction(min : first)
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    if (clash(v) != v) first = std::min(first, v);
  }
  if (first == graph.vertex_count()) return;
  wrong("the neighbours ", problem.names.name(first), " and ", problem.names.name(clash(first)),
        " both have the colour ", colors[first]);
}

Kernel<Problem> describe() {
  auto kernel =
      graph_kernel<Problem>("coloring", "a colour for each vertex, unlike its neighbours'");
  kernel.outputs({"colors"}).cost("colors");
#ifdef KSWEEP_CUDA
  add_greedy(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

void Problem::check(Check& check) const {
  check.output("colors", count_colors(*this));
  require_proper(*this);
  check.passed("proper colouring");
}

void Problem::save(const Save& save) const {
  save_vertex_values(save, names, "color", colors.host);
}

}  // namespace ksweep::graph::coloring

KSWEEP_PLUGIN(ksweep::graph::coloring::describe());
