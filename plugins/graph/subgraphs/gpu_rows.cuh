// Tests for edges, by rows of bits for the first vertices, and by searching a list for the others.
#pragma once

#include <ksweep/graph/csr.hpp>
#include <ksweep/sdk/run.hpp>

namespace ksweep::graph::subgraphs {

struct BitRows {
  const std::uint32_t* words = nullptr;
  Vertex count = 0;
  Vertex row_words = 0;

  __device__ unsigned bit(Vertex row, Vertex v) const {
    return __ldg(words + (row * row_words + v / 32)) >> v % 32 & 1;
  }

  // Fastest if the lanes agree on `a`.
  __device__ bool is_edge(const Csr& graph, Vertex a, Vertex b) const {
    if (a < count) return bit(a, b) != 0;
    if (b < count) return bit(b, a) != 0;
    return graph.neighbours(max(a, b)).contains(min(a, b));
  }
};

// As many rows as fit in 512 bytes an arc, and in 1 GB. They live in `memory`.
BitRows make_bit_rows(Run& run, const Csr& graph, DeviceArray<std::uint32_t>& memory);

}  // namespace ksweep::graph::subgraphs
