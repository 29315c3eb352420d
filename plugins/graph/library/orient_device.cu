// Each edge becomes one 64-bit key, the new numbers of its two ends, and one sort makes the lists.
#include "orient_device.hpp"

#include <bit>

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph::detail {
namespace {

DeviceArray<Vertex> rank_by_degree(Run& run, const Csr& graph) {
  const DeviceArray<Vertex> order = by_falling_degree(run, graph);
  DeviceArray<Vertex> ranks(graph.vertex_count);
  visit_indices(run, order.size(),
                [order = order.data(), rank = ranks.data()] __device__(Vertex place) {
                  rank[order[place]] = place;
                });
  return ranks;
}

DeviceArray<std::uint64_t> edge_keys(Run& run, const Csr& graph, Half half, int bits) {
  const DeviceArray<Vertex> ranks = rank_by_degree(run, graph);
  const Offsets places = offsets_from_sizes(run, graph.vertex_count, [=] __device__(Vertex v) {
    return graph.neighbours(v).below(v).size;
  });
  DeviceArray<std::uint64_t> keys(places.total);
  const Vertex* rank = ranks.data();
  const std::uint64_t* place = places.starts.data();
  std::uint64_t* key = keys.data();
  visit_arcs(run, graph, [=] __device__(Vertex v, EdgeIndex arc) {
    if (graph.targets[arc] > v) return;
    const std::uint64_t a = rank[v];
    const std::uint64_t b = rank[graph.targets[arc]];
    const bool a_keeps_b = (b < a) == (half == Half::earlier);
    key[place[v] + arc - graph.offsets[v]] = a_keeps_b ? a << bits | b : b << bits | a;
  });
  return keys;
}

}  // namespace

DeviceCsr orient_on_gpu(Run& run, const Csr& graph, Half half) {
  const auto bits = static_cast<int>(std::bit_width(graph.vertex_count));
  DeviceArray<std::uint64_t> keys = edge_keys(run, graph, half, bits);
  sort_by_bits(run, keys, 0, 2 * bits);
  const std::uint64_t* key = keys.data();
  const EdgeIndex count = keys.size();
  return {tabulate<EdgeIndex>(
              run, graph.vertex_count + std::size_t{1},
              [=] __device__(std::uint64_t v) { return count_below(key, count, v << bits); }),
          tabulate<Vertex>(run, count, [=] __device__(EdgeIndex arc) {
            return static_cast<Vertex>(key[arc] & ((std::uint64_t{1} << bits) - 1));
          })};
}

}  // namespace ksweep::graph::detail
