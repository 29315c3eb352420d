// The search for the measures that grow with the degrees, on the GPU.
#pragma once

#include <ksweep/graph/hub_sets.cuh>

#include "pool.cuh"

namespace ksweep::graph::link_prediction {

// A pair of places in the order of falling degree, with row < partner.
struct PairCursor {
  Vertex row, partner;
};

class DegreeSearch {
 public:
  DegreeSearch(Run& run, const Csr& graph, const Scorer& scorer);

  // Leaves out the pairs that preferential attachment scores 0.
  void operator()(Run& run, DevicePool& pool) const;

 private:
  Scorer scorer_;
  DeviceArray<Vertex> order_;
  HubBitmaps hubs_;
  DeviceArray<std::uint64_t> starts_;
  DeviceArray<PairCursor> next_{1};
};

}  // namespace ksweep::graph::link_prediction
