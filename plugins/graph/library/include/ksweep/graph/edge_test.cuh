// "Is there an edge?" on the GPU: one load where both ends are hubs, which most pairs within a
// neighbourhood are, and a binary search elsewhere. The hubs' dense matrix is WeTriC's idea
// (github.com/jeffreyspaan/wedge-parallel-triangle-counting).
#pragma once

#include <cstdint>
#include <ksweep/sdk/run.hpp>

#include "ksweep/graph/csr.hpp"
#include "ksweep/graph/intersect.hpp"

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
    const Eight wanted = eight_of(columns, index, v);
    return v < hub_count ? look_up(hub_bits + v * hub_stride, wanted)
                         : search(earlier.neighbours(v), wanted);
  }

  // The whole row, for at most 64 columns that are all before v.
  __device__ std::uint64_t earlier_word(Vertex v, VertexList columns) const {
    std::uint64_t bits = 0;
    if (columns.size == 0) return 0;
    if (v < hub_count) {
      for (Vertex byte = 0; byte * 8 < columns.size; ++byte) {
        bits |= std::uint64_t{look_up(hub_bits + v * hub_stride, eight_of(columns, byte, v))}
                << byte * 8;
      }
      return bits;
    }
    const VertexList list = earlier.neighbours(v);
    if (list.size / 16 > columns.size) {
      for (Vertex i = 0; i < columns.size; ++i) {
        bits |= std::uint64_t{list.contains(columns[i])} << i;
      }
    } else {
      merge_lists(columns, list, [&](Vertex i, Vertex /*v*/) { bits |= std::uint64_t{1} << i; });
    }
    return bits;
  }

 private:
  struct Eight {
    Vertex vertices[8];

    __device__ Vertex operator[](unsigned i) const { return vertices[i]; }
  };

  // Past the last column it has v, which is not its own neighbour.
  __device__ static Eight eight_of(VertexList columns, Vertex index, Vertex v) {
    Eight eight;
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
      eight.vertices[i] = index * 8 + i < columns.size ? __ldg(columns.data + index * 8 + i) : v;
    }
    return eight;
  }

  __device__ static unsigned look_up(const unsigned* row, const Eight& wanted) {
    unsigned bits = 0;
#pragma unroll
    for (unsigned i = 0; i < 8; ++i)
      bits |= (__ldg(row + wanted[i] / 32) >> wanted[i] % 32 & 1) << i;
    return bits;
  }

  __device__ static unsigned search(VertexList list, const Eight& wanted) {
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
// With only searches, it needs no preparation, and whole lists serve as well as earlier ones.
inline EdgeTest edge_test_without_hubs(const Csr& lists) { return {lists, nullptr, 0, 0}; }

}  // namespace ksweep::graph
