// The whole neighbourhoods of the vertices of highest degree, as bitmaps on the GPU. Unlike
// edge_test.cuh, this answers with one load wherever one end is a hub.
#pragma once

#include <algorithm>
#include <cstddef>

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph {

struct NeighbourSet {
  VertexList list;
  const unsigned* bits = nullptr;  // null unless it is a hub's

  __device__ bool contains(Vertex v) const {
    return bits != nullptr ? (__ldg(bits + v / 32) >> v % 32 & 1) != 0 : list.contains(v);
  }
};

struct HubSets {
  Csr graph;
  const Vertex* order = nullptr;  // by falling degree; null if the graph is numbered so
  Vertex count = 0;
  std::size_t stride = 0;
  unsigned* bits = nullptr;

  // Of the vertex at this place in the order.
  __device__ NeighbourSet at(Vertex place) const {
    return {graph.neighbours(order != nullptr ? order[place] : place),
            place < count ? bits + place * stride : nullptr};
  }
};

// Owns up to `most` bitmaps, within 16 bytes an arc and 1 GB.
class HubBitmaps {
 public:
  HubBitmaps(Run& run, const Csr& graph, const Vertex* order, Vertex most)
      : sets_{graph, order, 0, graph.vertex_count / 32 + std::size_t{1}} {
    const std::size_t words = std::min<std::size_t>(4 * graph.arc_count, 1 << 28);
    sets_.count = std::min<std::size_t>({words / sets_.stride, graph.vertex_count, most});
    bits_ = DeviceArray<unsigned>(sets_.count * sets_.stride);
    sets_.bits = bits_.data();
    if (sets_.count == 0) return;
    run.zero(bits_);
    fill(run, sets_);
  }

  const HubSets& sets() const { return sets_; }

  // Public only because it holds a device lambda.
  static void fill(Run& run, const HubSets& sets) {
    constexpr Vertex threads_per_hub = 1024;
    visit_indices(run, std::size_t{sets.count} * threads_per_hub, [=] __device__(std::size_t i) {
      const VertexList list = sets.at(i / threads_per_hub).list;
      unsigned* row = sets.bits + i / threads_per_hub * sets.stride;
      for (Vertex j = i % threads_per_hub; j < list.size; j += threads_per_hub)
        atomicOr(row + list[j] / 32, 1U << list[j] % 32);
    });
  }

 private:
  HubSets sets_;
  DeviceArray<unsigned> bits_;
};

}  // namespace ksweep::graph
