// Afforest (see sampling.hpp) on the CPU.
#include <algorithm>
#include <array>

#include "components.hpp"
#include "sampling.hpp"

namespace ksweep::graph::components {
namespace {

// Vertices that a thread takes at a time.
constexpr int chunk = 4096;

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
    Vertex giant = 0;
#pragma omp parallel if (count > chunk)
    {
#pragma omp for schedule(dynamic, chunk)
      for (Vertex v = 0; v < count; ++v) labels[v] = start_set(graph, sets, v);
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
  Array<Vertex> parents_;
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "union-find that skips the giant component's lists"});
}

}  // namespace ksweep::graph::components
