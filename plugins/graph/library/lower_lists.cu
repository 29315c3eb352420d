#include "ksweep/graph/lower_lists.cuh"

#include <algorithm>

#include "ksweep/graph/degree_order.cuh"
#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph {

LowerLists measure_lower_lists(Run& run, const Csr& graph) {
  const auto tally =
      tally_over<4>(run, graph.vertex_count, [=] __device__(Vertex v, Tally<4> & own) {
        const VertexList list = graph.neighbours(v);
        const std::uint64_t lower =
            list.size == 0 || list[list.size - 1] < v ? list.size : list.below(v).size;
        if (lower > own.largest) own.largest = lower;
        own.sums[0] += list.size > most_for_eight;
        own.sums[3] += list.size > 0;
        own.sums[1] += lower * (lower - 1) / 2;
        own.sums[2] += lower * (list.size - lower);
      });
  return {graph,
          static_cast<Vertex>(tally.largest),
          static_cast<Vertex>(tally.sums[3]),
          static_cast<Vertex>(tally.sums[0]),
          static_cast<double>(tally.sums[1]),
          static_cast<double>(tally.sums[2])};
}

// In microseconds on an H200; only the ratios matter.
bool repays_orienting(const LowerLists& lists, std::uint64_t reuse) {
  const double all_merges = 2.5e-6 * (lists.pairs + lists.paths);
  const double longest_merge = 0.2 * lists.longest;
  const double orienting =
      100 + 2e-5 * static_cast<double>(lists.graph.arc_count) + 1e-4 * lists.graph.vertex_count;
  return static_cast<double>(reuse) * std::max(all_merges, longest_merge) > orienting;
}

}  // namespace ksweep::graph
