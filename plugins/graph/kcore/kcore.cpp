// The kernel and its check. The reference removes one vertex of least degree at a time, on one
// thread (Matula and Beck, 1983).
#include "kcore.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <numeric>
#include <vector>

namespace ksweep::graph::kcore {
namespace {

// What is left of a vertex's degree when it is removed is its core number.
Array<Vertex> serial_cores(const Graph& graph) {
  Array<Vertex> degree(graph.vertex_count());
  for (Vertex v = 0; v < graph.vertex_count(); ++v) degree[v] = graph.degree(v);
  std::vector<Vertex> left(graph.vertex_count());
  std::iota(left.begin(), left.end(), 0);
  std::vector<Vertex> removed;
  for (Vertex core = 0; !left.empty(); ++core) {
    removed.clear();
    std::erase_if(left, [&](Vertex v) {
      if (degree[v] == core) removed.push_back(v);
      return degree[v] <= core;
    });
    for (std::size_t next = 0; next < removed.size(); ++next) {
      for (const Vertex other : graph.neighbours(removed[next])) {
        // No branch hangs on whether it is still there, so the cache misses overlap.
        const Vertex before = degree[other];
        degree[other] = std::max(before - 1, std::min(before, core));
        if (before == core + 1) removed.push_back(other);
      }
    }
  }
  return degree;
}

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("kcore", "each vertex's core number");
  kernel.outputs({"degeneracy"});
#ifdef KSWEEP_CUDA
  add_peel(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

void Problem::check(Check& check) const {
  const Array<Vertex>& expected = check.reference([&] { return serial_cores(graph); });
  Vertex degeneracy = 0;
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    if (cores.host[v] != expected[v]) {
      wrong("vertex ", names.name(v), " has the core number ", cores.host[v], " instead of ",
            expected[v]);
    }
    degeneracy = std::max(degeneracy, cores.host[v]);
  }
  check.output("degeneracy", degeneracy);
  check.passed("reference");
}

void Problem::save(const Save& save) const { save_vertex_values(save, names, "core", cores.host); }

}  // namespace ksweep::graph::kcore

KSWEEP_PLUGIN(ksweep::graph::kcore::describe());
