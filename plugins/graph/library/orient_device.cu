// Each edge becomes a pair, the new numbers of its two ends, and sorting makes the lists.
#include "orient_device.hpp"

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

// Each edge once, from its later end to its earlier one.
DeviceArcs oriented_arcs(Run& run, const Csr& graph) {
  const DeviceArray<Vertex> ranks = rank_by_degree(run, graph);
  const Offsets places = offsets_from_sizes(run, graph.vertex_count, [=] __device__(Vertex v) {
    return graph.neighbours(v).below(v).size;
  });
  DeviceArcs arcs{DeviceArray<Vertex>(places.total), DeviceArray<Vertex>(places.total)};
  const Csr lower{places.starts.data(), nullptr, graph.vertex_count, places.total};
  const Vertex* rank = ranks.data();
  Vertex* sources = arcs.sources.data();
  Vertex* targets = arcs.targets.data();
  visit_arcs(run, lower, [=] __device__(Vertex v, EdgeIndex place) {
    const Vertex other = graph.targets[graph.offsets[v] + (place - lower.offsets[v])];
    const Vertex a = rank[v];
    const Vertex b = rank[other];
    sources[place] = max(a, b);
    targets[place] = min(a, b);
  });
  return arcs;
}

}  // namespace

DeviceCsr earlier_on_gpu(Run& run, const Csr& graph) {
  return lists_of(run, oriented_arcs(run, graph), graph.vertex_count);
}

DeviceCsr later_on_gpu(Run& run, const Csr& earlier) { return transposed(run, earlier); }

}  // namespace ksweep::graph::detail
