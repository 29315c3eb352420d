// "Is there an edge?" on the GPU: one load where both ends are hubs, which most pairs within a
// neighbourhood are, and a binary search elsewhere. The hubs' dense matrix is WeTriC's idea
// (github.com/jeffreyspaan/wedge-parallel-triangle-counting).
#pragma once

#include <cstdint>
#include <ksweep/sdk/run.hpp>

#include "ksweep/graph/csr.hpp"

namespace ksweep::graph {

struct EdgeTest {
  Csr earlier;
  const unsigned* hub_bits;  // the rows of `earlier` for the vertices below hub_count
  Vertex hub_count;
  unsigned hub_stride;

  // `low` must not be above `high`.
  __device__ bool has_edge(Vertex high, Vertex low) const {
    if (high >= hub_count) return earlier.neighbours(high).contains(low);
    return (__ldg(hub_bits + (high * hub_stride + low / 32)) >> low % 32 & 1) != 0;
  }

  // Byte `index` of v's row in a bit matrix with these columns. A byte is the least that a thread
  // can store alone, so filling a matrix needs no atomics and no votes.
  __device__ std::uint8_t row_byte(Vertex v, VertexList columns, Vertex index) const {
    unsigned bits = 0;
#pragma unroll 1
    for (Vertex i = index * 8; i < min(index * 8 + 8, columns.size); ++i) {
      bits |= unsigned{has_edge(max(v, columns[i]), min(v, columns[i]))} << i % 8;
    }
    return bits;
  }

  // The same where every column is before v. The eight tests then overlap their loads.
  __device__ std::uint8_t earlier_byte(Vertex v, VertexList columns, Vertex index) const {
    if (index * 8 >= columns.size) return 0;
    Vertex wanted[8];
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      // No vertex is its own neighbour.
      wanted[i] = index * 8 + i < columns.size ? __ldg(columns.data + index * 8 + i) : v;
    }
    return v < hub_count ? look_up(hub_bits + v * hub_stride, wanted)
                         : search(earlier.neighbours(v), wanted);
  }

 private:
  __device__ static unsigned look_up(const unsigned* row, const Vertex (&wanted)[8]) {
    unsigned bits = 0;
#pragma unroll
    for (unsigned i = 0; i < 8; ++i)
      bits |= (__ldg(row + wanted[i] / 32) >> wanted[i] % 32 & 1) << i;
    return bits;
  }

  __device__ static unsigned search(VertexList list, const Vertex (&wanted)[8]) {
    if (list.size == 0) return 0;
    Vertex places[8] = {};
    for (Vertex left = list.size; left > 1; left -= left / 2) {
#pragma unroll
      for (unsigned i = 0; i < 8; ++i) {
        if (__ldg(list.data + places[i] + left / 2) <= wanted[i]) places[i] += left / 2;
      }
    }
    unsigned bits = 0;
#pragma unroll
    for (unsigned i = 0; i < 8; ++i)
      bits |= unsigned{__ldg(list.data + places[i]) == wanted[i]} << i;
    return bits;
  }
};

// For a variant's constructor. `earlier` is from orient.hpp; the problem's trials share the result.
EdgeTest make_edge_test(Run& run, const Csr& earlier);

}  // namespace ksweep::graph
