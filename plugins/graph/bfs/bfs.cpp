// The kernel and its check, which does no search (after Graph500's validation). Parents that are
// each one level up give a path of the stated depth, and if no arc skips a level there is no
// shorter one.
#include "bfs.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <limits>

namespace ksweep::graph::bfs {
namespace {

std::string fault_in_tree(const Problem& problem, const Visit* visits, Vertex source, Vertex v) {
  const auto [parent, depth] = visits[v];
  if (v == source) {
    return parent == v && depth == 0 ? "" : "is the source, but not its own parent at depth 0";
  }
  if (parent == none && depth == none) return "";
  const Vertex count = problem.graph.vertex_count();
  if (parent >= count) return "has a parent that is no vertex";
  if (depth == 0 || depth >= count) return "has the impossible depth " + std::to_string(depth);
  if (!std::ranges::binary_search(problem.graph.neighbours(parent), v)) {
    return "has the parent " + problem.names.name(parent) + ", from which no edge leads to it";
  }
  if (visits[parent].depth == depth - 1) return "";
  return "is at depth " + std::to_string(depth) + ", but its parent " + problem.names.name(parent) +
         " is not one level up";
}

std::string fault_in_arcs(const Problem& problem, const Visit* visits, Vertex v) {
  const Vertex depth = visits[v].depth;
  if (depth == none) return "";
  for (const Vertex target : problem.graph.neighbours(v)) {
    const Vertex found = visits[target].depth;
    if (found <= depth + 1) continue;
    return "is at depth " + std::to_string(depth) + ", but its neighbour " +
           problem.names.name(target) +
           (found == none ? " was not reached" : " is at depth " + std::to_string(found));
  }
  return "";
}

Kernel<Problem> describe() {
  auto kernel = traversal_kernel<Problem>("bfs", "each vertex's depth and parent, breadth first");
  add_sources(kernel);
  kernel.outputs({"reached", "depth", "source_name"});
#ifdef KSWEEP_CUDA
  add_hybrid(kernel);
  add_simple(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

void Problem::check(Check& check) const {
  std::string sources;
  for (const Start& start : starts(check)) {
    const Visit* own = &visits.host[start.offset];
    check_vertices([&](Vertex v) { return fault_in_tree(*this, own, start.source, v); });
    check_vertices([&](Vertex v) { return fault_in_arcs(*this, own, v); });
    sources += (start.offset == 0 ? "" : ", ") + names.name(start.source);
  }
  std::uint64_t reached = 0;
  Vertex deepest = 0;
  for (const Visit& visit : visits.host) {
    reached += visit.depth != none ? 1 : 0;
    deepest = std::max(deepest, visit.depth != none ? visit.depth : 0);
  }
  check.output("reached", reached);
  check.output("depth", deepest);
  check.output("source_name", sources);
  check.passed("valid tree");
}

void Problem::save(const Save& save) const {
  AnswerTable table(save, {"vertex", "source", "parent", "depth"});
  for (const Start& start : starts(save)) {
    const std::string source = names.name(start.source);
    for (Vertex v = 0; v < graph.vertex_count(); ++v) {
      const auto [parent, depth] = visits.host[start.offset + v];
      if (depth == none) {
        table.row(names.name(v), source, "", std::numeric_limits<double>::infinity());
      } else {
        table.row(names.name(v), source, names.name(parent), depth);
      }
    }
  }
}

}  // namespace ksweep::graph::bfs

KSWEEP_PLUGIN(ksweep::graph::bfs::describe());
