// The search for the measures that need a common neighbour, on the GPU.
#pragma once

#include <array>

#include "wedge_row.cuh"

namespace ksweep::graph::link_prediction {

class WedgeSearch {
 public:
  static constexpr unsigned tier_count = 3;

  // The scorer's weights are on the GPU, and none is above `largest_weight`.
  WedgeSearch(Run& run, const Csr& graph, const Scorer& scorer, Vertex max_degree,
              std::uint64_t largest_weight);

  // Leaves out the pairs that score 0.
  void operator()(Run& run, DevicePool& pool) const;

 private:
  // Searches the unfinished rows among 0, step, 2 * step, ... Returns whether all are now finished.
  bool run_round(Run& run, DevicePool& pool, Vertex count, Vertex step) const;

  Wedges wedges_;
  std::array<Launch, tier_count> launches_;
  std::array<unsigned, tier_count> table_words_{};
  DeviceArray<Vertex> degree_starts_;
  DeviceArray<std::uint8_t> finished_;
  DeviceArray<Vertex> queued_;
  DeviceArray<std::uint64_t> counters_;
};

}  // namespace ksweep::graph::link_prediction
