// Puts the vertices in colouring order on the GPU.
#pragma once

#include <ksweep/graph/device_steps.cuh>

#include "order.hpp"

namespace ksweep::graph::coloring {

struct Order {
  const OrderKey* keys;
  const Vertex* vertices;
};

class Ranking {
 public:
  // Only allocates.
  explicit Ranking(Vertex count) : sorter_(count) {}
  // Enqueues the sort, and the marking of each vertex's place in `states`.
  Order rank(Run& run, const Csr& graph, std::uint32_t* states) const;

 private:
  VertexSorter sorter_;
};

}  // namespace ksweep::graph::coloring
