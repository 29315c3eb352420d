// Each arc becomes a pair, the new numbers of its target and source, and sorting makes the lists.
#include "binned_lists.cuh"

#include <ksweep/graph/device_steps.cuh>

namespace ksweep::graph::pagerank {
namespace {

DeviceArray<Vertex> by_falling_in_degree(Run& run, const Csr& graph) {
  const DeviceArray<std::uint64_t> offsets(graph.vertex_count + std::size_t{1});
  run.zero(offsets);
  visit_indices(run, graph.arc_count, [=, in_degrees = offsets.data()] __device__(EdgeIndex arc) {
    atomic_add(in_degrees + graph.targets[arc], 1);
  });
  exclusive_sum(run, offsets);
  return by_falling_degree(run, {offsets.data(), nullptr, graph.vertex_count, graph.arc_count});
}

void renumber(Run& run, const Csr& graph, const Vertex* order, Vertex* places, Vertex* degrees) {
  visit_indices(run, graph.vertex_count, [=] __device__(Vertex place) {
    places[order[place]] = place;
    degrees[place] = graph.degree(order[place]);
  });
}

DeviceCsr incoming_lists(Run& run, const Csr& graph, const Vertex* places) {
  DeviceArcs turned{DeviceArray<Vertex>(graph.arc_count), DeviceArray<Vertex>(graph.arc_count)};
  visit_arcs(run, graph,
             [=, sources = turned.sources.data(), targets = turned.targets.data()] __device__(
                 Vertex v, EdgeIndex arc) {
               sources[arc] = places[graph.targets[arc]];
               targets[arc] = places[v];
             });
  return lists_of(run, std::move(turned), graph.vertex_count);
}

// The lists are in order of falling length, so this is where the longer ones end.
Vertex count_longer(Run& run, const Csr& lists, Vertex length) {
  const DeviceArray<Vertex> count(1);
  run.zero(count);
  visit_indices(run, lists.vertex_count, [=, end = count.data()] __device__(Vertex v) {
    const bool is_last = v + 1 == lists.vertex_count || lists.degree(v + 1) <= length;
    if (lists.degree(v) > length && is_last) *end = v + 1;
  });
  return read_element(run, count.data());
}

Offsets count_pieces(Run& run, const Csr& lists, Vertex hub_count) {
  return offsets_from_sizes(run, hub_count, [=] __device__(Vertex hub) {
    return (lists.degree(hub) - 1) / longest_piece + 1;
  });
}

DeviceArray<EdgeIndex> cut_hubs(Run& run, const Csr& lists, const Offsets& cuts) {
  const Csr hubs{cuts.starts.data(), nullptr, static_cast<Vertex>(cuts.starts.size() - 1),
                 cuts.total};
  const EdgeIndex added = hubs.arc_count - hubs.vertex_count;
  return tabulate<EdgeIndex>(run, lists.vertex_count + added + 1, [=] __device__(EdgeIndex piece) {
    if (piece >= hubs.arc_count) return lists.offsets[piece - added];
    const Vertex hub = hubs.source(piece);
    return lists.offsets[hub] + (piece - hubs.offsets[hub]) * longest_piece;
  });
}

EdgeIndex sum_of(Run& run, const Vertex* values, Vertex count) {
  return sum_over(run, count, [=] __device__(Vertex v) { return values[v]; });
}

}  // namespace

BinnedLists::BinnedLists(Run& run, const Csr& graph, bool is_directed)
    : places(graph.vertex_count), out_degrees(graph.vertex_count) {
  const DeviceArray<Vertex> order =
      is_directed ? by_falling_in_degree(run, graph) : by_falling_degree(run, graph);
  renumber(run, graph, order.data(), places.data(), out_degrees.data());
  DeviceCsr incoming = incoming_lists(run, graph, places.data());
  const Csr lists = incoming.view();

  hub_count = count_longer(run, lists, longest_piece);
  Offsets cuts = count_pieces(run, lists, hub_count);
  for (unsigned bin = 0; bin < bin_count; ++bin) {
    const Vertex too_short = bin == 0 ? 0 : batch << (bin - 1);
    bin_ends[bin] = count_longer(run, lists, too_short) + (cuts.total - hub_count);
  }
  pieces = {cut_hubs(run, lists, cuts), std::move(incoming.targets)};
  first_pieces = std::move(cuts.starts);
}

EdgeIndex BinnedLists::arcs_from_first(Run& run, Vertex count) const {
  return sum_of(run, out_degrees.data(), count);
}

}  // namespace ksweep::graph::pagerank
