// Puts the vertices in colouring order on the GPU.
#pragma once

#include <cstddef>
#include <ksweep/sdk/run.hpp>

#include "order.hpp"

namespace ksweep::graph::coloring {

struct Order {
  const OrderKey* keys;
  const Vertex* vertices;
};

class Ranking {
 public:
  // Only allocates.
  explicit Ranking(Vertex count);
  // Enqueues the sort, and the marking of each vertex's place in `states`.
  Order rank(Run& run, const Csr& graph, std::uint32_t* states) const;

 private:
  cudaError_t sort(void* workspace, std::size_t& bytes, cudaStream_t stream) const;

  DeviceArray<OrderKey> keys_, sorted_keys_;
  DeviceArray<Vertex> vertices_, sorted_vertices_;
  DeviceArray<std::byte> workspace_;
};

}  // namespace ksweep::graph::coloring
