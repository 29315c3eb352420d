// A graph numbered anew by falling degree, with whole lists, on the GPU.
#pragma once

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph {

// A variant's constructor gets one with run.shared<RenumberedGraph>(run, graph).
struct RenumberedGraph {
  DeviceArray<Vertex> originals;  // each vertex's number in the input
  DeviceArray<Vertex> places;     // the inverse
  DeviceCsr lists;

  RenumberedGraph(Run& run, const Csr& graph)
      : originals(by_falling_degree(run, graph)),
        places(graph.vertex_count),
        lists(renumber(run, graph, originals.data(), places.data())) {}

  // Public only because it holds device lambdas.
  static DeviceCsr renumber(Run& run, const Csr& graph, const Vertex* originals, Vertex* places) {
    const Vertex count = graph.vertex_count;
    visit_indices(run, count, [=] __device__(Vertex place) { places[originals[place]] = place; });
    const Offsets offsets = offsets_from_sizes(
        run, count, [=] __device__(Vertex place) { return graph.degree(originals[place]); });
    const auto targets = tabulate_pieces<Vertex>(run, offsets, [=] __device__(Vertex v, Vertex i) {
      return places[graph.neighbours(originals[v])[i]];
    });
    // The graph is its own transpose, whose lists come out sorted.
    return transposed(run, {offsets.starts.data(), targets.data(), count, offsets.total});
  }
};

}  // namespace ksweep::graph
