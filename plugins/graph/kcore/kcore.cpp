// The kernel and its check. The reference removes one vertex of least degree at a time, from an
// array that it keeps sorted by degree (Batagelj and Zaversnik, 2003).
#include "kcore.hpp"

#include <algorithm>
#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>
#include <numeric>
#include <vector>

namespace ksweep::graph::kcore {
namespace {

std::vector<Vertex> serial_cores(const Graph& graph) {
  const Vertex count = graph.vertex_count();
  std::vector<Vertex> degree(count), place(count), sorted(count);
  std::vector<Vertex> bin_start(graph.max_degree() + std::size_t{1}, 0);
  for (Vertex v = 0; v < count; ++v) {
    degree[v] = graph.degree(v);
    ++bin_start[degree[v]];
  }
  std::partial_sum(bin_start.begin(), bin_start.end(), bin_start.begin());
  for (Vertex v = 0; v < count; ++v) {
    place[v] = --bin_start[degree[v]];
    sorted[place[v]] = v;
  }

  for (Vertex next = 0; next < count; ++next) {
    const Vertex v = sorted[next];
    for (const Vertex other : graph.neighbours(v)) {
      if (degree[other] <= degree[v]) continue;
      // The front of its bin becomes the back of the bin below.
      const Vertex front = sorted[bin_start[degree[other]]++];
      std::swap(sorted[place[other]], sorted[place[front]]);
      std::swap(place[other], place[front]);
      --degree[other];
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
  const std::vector<Vertex>& expected = check.reference([&] { return serial_cores(graph); });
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
