// The oriented graph, laid out for the bitmap variant.
//
// A slab is a range of 65,535 vertices. It holds the part of every list that falls in the range, in
// chunks of 16 bytes: a head of bits for as far as the list is dense, and then 16-bit ids. Slabs
// are cut from the front, where the hubs are, for as long as they are well filled and the runs
// will repay them. What remains of the lists keeps its 32-bit ids.
#pragma once

#include <cstdint>
#include <vector>

#include "ksweep/graph/degree_order.cuh"
#include "ksweep/graph/device_graph.hpp"

namespace ksweep::graph::triangles {

inline constexpr Vertex slab_width = 65535;
inline constexpr unsigned padding_id = 65535;  // fills a list's last chunk
inline constexpr unsigned ids_per_chunk = 8;
inline constexpr unsigned bits_per_chunk = 128;
using Chunk = uint4;

// A word's bits are numbered from the top, so that testing one takes two shifts and no mask.
KSWEEP_HOST_DEVICE inline unsigned bit_for(unsigned id) { return 0x80000000U >> id % 32; }

// The start of one list, as chunks of its slab.
struct alignas(8) Segment {
  std::uint32_t first;
  std::uint16_t bit_chunks, id_chunks;
};

KSWEEP_HOST_DEVICE inline const std::uint16_t* ids_of(const Chunk* chunks, Segment list) {
  return reinterpret_cast<const std::uint16_t*>(chunks + list.first + list.bit_chunks);
}

// A block's work: a vertex's list, and some of the segments that end just before that vertex.
struct Task {
  Segment own;
  EdgeIndex first_segment;
  unsigned segments;
};

// A thread's work, for a vertex that has too few segments to pay for marking its list.
struct alignas(16) Pair {
  Segment own;  // it has no head
  Segment other;
};

struct Slab {
  DeviceArray<Chunk> chunks;
  DeviceArray<Segment> segments;
  DeviceArray<Task> tasks;
  DeviceArray<Pair> pairs;
};

struct SlabbedGraph {
  std::vector<Slab> slabs;
  Csr rest;
  DeviceArray<EdgeIndex> rest_offsets;  // these two hold `rest`, unless that is all of the graph
  DeviceArray<Vertex> rest_targets;
  DeviceArray<Vertex> rest_sources;  // for each arc; none if they would not repay their launch

  SlabbedGraph(Run& run, const OrientedOnGpu& graph, std::uint64_t reuse);
};

}  // namespace ksweep::graph::triangles
