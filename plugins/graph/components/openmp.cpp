// Afforest (see sampling.hpp) on the CPU.
#include <omp.h>

#include <algorithm>
#include <array>

#include "components.hpp"
#include "sampling.hpp"

namespace ksweep::graph::components {
namespace {

// Vertices that a thread takes at a time. In a mesh, small chunks would put neighbours in
// different cores' caches.
Vertex chunk_size(Vertex count) {
  return std::max<Vertex>(4096, count / 16 / omp_get_max_threads());
}

Vertex elect_giant(const Csr& graph, CachedUnionFind sets) {
  std::array<Vertex, most_voters> choices{};
  for (unsigned i = 0; i < most_voters; ++i) choices[i] = sets.find(voter(graph, i, most_voters));
  return std::ranges::max(choices, {}, [&](Vertex v) { return std::ranges::count(choices, v); });
}

class OpenMp {
 public:
  OpenMp(Problem& problem, Run& /*run*/) : parents_(problem.graph.vertex_count()) {}

  // Until the end, `labels` holds each vertex's second sampled neighbour.
  void operator()(Problem& problem, Run& /*run*/) {
    const Csr graph = view(problem.graph);
    const Vertex count = graph.vertex_count;
    const CachedUnionFind sets(parents_.data());
    Vertex* const labels = problem.labels.host.data();
    const Vertex chunk = chunk_size(count);
    Vertex giant = 0;
#pragma omp parallel if (count > chunk)
    {
#pragma omp for schedule(dynamic)
      for (Vertex first = 0; first < count; first += chunk) {
        start_chunk(graph, first, std::min(first + chunk, count), labels);
      }
#pragma omp for schedule(dynamic, chunk)
      for (Vertex v = 0; v < count; ++v) {
        if (const Vertex soon = v + 16; soon < count) __builtin_prefetch(&parents_[labels[soon]]);
        if (labels[v] != v) sets.unite(v, labels[v]);
      }
#pragma omp single
      giant = elect_giant(graph, sets);
#pragma omp for schedule(dynamic, chunk)
      for (Vertex v = 0; v < count; ++v) {
        if (!needs_whole_list(graph, sets, v, giant)) continue;
        for (const Vertex other : graph.neighbours(v)) sets.unite(v, other);
      }
#pragma omp for schedule(dynamic, chunk) nowait
      for (Vertex v = 0; v < count; ++v) labels[v] = sets.find(v);
    }
  }

 private:
  // No chain of parents is left inside a chunk, or every later chunk would have to walk it.
  void start_chunk(const Csr& graph, Vertex first, Vertex end, Vertex* seconds) {
    const CachedUnionFind sets(parents_.data());
    for (Vertex v = first; v < end; ++v) {
      seconds[v] = start_set(graph, sets, v);
      if (parents_[v] >= first) parents_[v] = parents_[parents_[v]];
    }
  }

  Array<Vertex> parents_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "union-find that skips the giant component's lists"});
}

}  // namespace ksweep::graph::components
