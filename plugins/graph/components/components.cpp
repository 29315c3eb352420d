// The kernel and its check, which compares the labels with what breadth-first searches reach.
#include "components.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <vector>

namespace ksweep::graph::components {
namespace {

constexpr Vertex nobody = max_vertex_count;

struct Searched {
  std::vector<Vertex> starts;  // for each vertex, where the search that reached it began
  std::size_t count = 0, largest = 0;
};

Searched search_all(const Graph& graph) {
  Searched searched{std::vector<Vertex>(graph.vertex_count(), nobody)};
  std::vector<bool> is_reached(graph.vertex_count());
  std::vector<Vertex> queue;
  for (Vertex start = 0; start < graph.vertex_count(); ++start) {
    if (is_reached[start]) continue;
    is_reached[start] = true;
    queue.assign(1, start);
    for (std::size_t next = 0; next < queue.size(); ++next) {
      searched.starts[queue[next]] = start;
      for (const Vertex other : graph.neighbours(queue[next])) {
        if (is_reached[other]) continue;
        is_reached[other] = true;
        queue.push_back(other);
      }
    }
    ++searched.count;
    searched.largest = std::max(searched.largest, queue.size());
  }
  return searched;
}

void require_same_sets(const Problem& problem, const std::vector<Vertex>& starts) {
  const std::span<const Vertex> labels = problem.labels.host;
  const VertexNames& names = problem.names;
  std::vector<Vertex> owners(labels.size(), nobody);
  for (Vertex v = 0; v < labels.size(); ++v) {
    const Vertex label = labels[v];
    if (label >= labels.size()) {
      wrong("vertex ", names.name(v), " has the label ", label,
            "; labels must be below the number of vertices, ", labels.size());
    }
    if (label != labels[starts[v]]) {
      wrong("a path joins ", names.name(starts[v]), " and ", names.name(v),
            ", but they have the labels ", labels[starts[v]], " and ", label);
    }
    if (starts[v] != v) continue;
    if (owners[label] != nobody) {
      wrong("no path joins ", names.name(owners[label]), " and ", names.name(v),
            ", but both have the label ", label);
    }
    owners[label] = v;
  }
}

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("components", "each vertex's connected component");
  kernel.outputs({"count", "largest"});
#ifdef KSWEEP_CUDA
  add_afforest(kernel);
  add_simple(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

void Problem::check(Check& check) const {
  const Searched& searched = check.reference([&] { return search_all(graph); });
  require_same_sets(*this, searched.starts);
  // The labels make the same sets, so these are their figures too.
  check.output("count", searched.count);
  check.output("largest", searched.largest);
  check.passed("reference");
}

void Problem::save(const Save& save) const {
  // Any labels are right, so they are numbered anew: from 0, in the order of their first vertices.
  std::vector<Vertex> numbers(labels.size(), nobody);
  AnswerTable table(save, {"vertex", "component"});
  for (Vertex v = 0, next = 0; v < labels.size(); ++v) {
    Vertex& number = numbers[labels.host[v]];
    if (number == nobody) number = next++;
    table.row(names.name(v), number);
  }
}

}  // namespace ksweep::graph::components

KSWEEP_PLUGIN(ksweep::graph::components::describe());
