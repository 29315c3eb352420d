// The passes of passes.hpp, on the GPU. Each waits for its result.
#pragma once

#include <functional>
#include <ksweep/graph/csr.hpp>
#include <ksweep/sdk/run.hpp>

#include "motif.hpp"
#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

// Consecutive vertices with no edge to any other.
struct alignas(8) Part {
  Vertex first, size;
};

// The arc of `earlier` from `later` to one of its earlier neighbours.
KSWEEP_HOST_DEVICE inline EdgeIndex edge_between(const Csr& earlier, Vertex later, Vertex other) {
  return earlier.offsets[later] + earlier.neighbours(later).below(other).size;
}

// A whole graph, numbered by falling degree, or many neighbourhoods side by side. An edge's number
// is that of its arc in `earlier`. Counting triangles, diamonds, books or cliques reads only that.
struct GpuScene : Csr {
  Csr earlier;
  const Part* parts = nullptr;  // each vertex's neighbourhood; null for a whole graph
  Vertex largest_part = 0;
  Run* run = nullptr;

  KSWEEP_HOST_DEVICE Part part_of(Vertex v) const {
    return parts == nullptr ? Part{0, vertex_count} : parts[v];
  }
  // For one of v's arcs.
  KSWEEP_HOST_DEVICE EdgeIndex edge_of(Vertex v, EdgeIndex arc) const {
    const Vertex other = targets[arc];
    return other < v ? earlier.offsets[v] + (arc - offsets[v]) : edge_between(earlier, other, v);
  }
};

using EdgeTriangles = DeviceArray<Vertex>;

Wide count_triangles(const GpuScene& scene);
EdgeTriangles count_edge_triangles(const GpuScene& scene);
Wide sum_vertex_terms(const GpuScene& scene, Motif motif, const EdgeTriangles* triangles);
Wide count_fringe_maps(const GpuScene& scene, Fringe fringe, const EdgeTriangles* triangles);
CornerSums sum_over_corners(const GpuScene& scene, const EdgeTriangles& triangles);
Wide count_cliques(const GpuScene& scene, unsigned size);

Wide count_4_cycles(const GpuScene& scene);
Wide sum_triangles_on_4_cycles(const GpuScene& scene, const EdgeTriangles& triangles);
Wide sum_edges_at_4_cycles(const GpuScene& scene);
Wide count_k23(const GpuScene& scene);
Wide count_diamond_wedges(const GpuScene& scene);

Wide count_5_cycles(const GpuScene& scene);
// As most_maps() in folding.hpp, but rounded up to a multiple of `unit`, and at most 2^31 of them
// for each vertex.
double most_maps_on_gpu(Run& run, const Csr& graph, unsigned size, double unit);
Wide count_maps_by_folding(const GpuScene& scene, const Pattern& pattern);

// `term` gets many neighbourhoods at once, also those that have fewer than `least_edges`.
Sums sum_over_neighbourhoods(const GpuScene& scene, unsigned least_edges,
                             const std::function<Sums(const GpuScene&)>& term);

}  // namespace ksweep::graph::subgraphs
