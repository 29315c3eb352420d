#include "ksweep/graph/orient.hpp"

#include <algorithm>
#include <numeric>

#include "ksweep/graph/degree_order.hpp"
#include "orient_device.hpp"

namespace ksweep::graph {
namespace {

enum class Half { earlier, later };

Graph orient_on_cpu(const Graph& graph, Half half) {
  const Vertex count = graph.vertex_count();
  const Array<Vertex> rank = places_by_degree(graph);
  const auto keeps = [&](Vertex v, Vertex other) {
    return (rank[other] < rank[v]) == (half == Half::earlier);
  };

  Array<EdgeIndex> offsets(count + size_t{1}, 0);
#pragma omp parallel for schedule(dynamic, 256)
  for (Vertex v = 0; v < count; ++v) {
    for (const Vertex other : graph.neighbours(v)) offsets[rank[v] + 1] += keeps(v, other);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  Array<Vertex> targets(offsets.back());
#pragma omp parallel for schedule(dynamic, 256)
  for (Vertex v = 0; v < count; ++v) {
    Vertex* const begin = targets.data() + offsets[rank[v]];
    Vertex* end = begin;
    for (const Vertex other : graph.neighbours(v)) {
      if (keeps(v, other)) *end++ = rank[other];
    }
    std::sort(begin, end);
  }
  return {std::move(offsets), std::move(targets), {}, true};
}

// Run::shared tells its objects apart by type, hence the template.
template <Half half>
struct OnCpu {
  Graph lists;
  explicit OnCpu(const Graph& graph) : lists(orient_on_cpu(graph, half)) {}
};

}  // namespace

Csr earlier_neighbours(Run& run, const Graph& graph) {
#ifdef KSWEEP_CUDA
  if (run.on_gpu()) return detail::earlier_on_gpu(run, graph);
#endif
  return view(run.shared<OnCpu<Half::earlier>>(graph).lists);
}

SplitLists split_neighbours(Run& run, const Graph& graph) {
  const Csr earlier = earlier_neighbours(run, graph);
#ifdef KSWEEP_CUDA
  if (run.on_gpu()) return {earlier, detail::later_on_gpu(run, earlier)};
#endif
  return {earlier, view(run.shared<OnCpu<Half::later>>(graph).lists)};
}

}  // namespace ksweep::graph
