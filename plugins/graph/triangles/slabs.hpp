// The oriented graph, laid out for the bitmap variant.
//
// A slab is a range of 65,535 vertices. It holds the part of every list that falls in the range, as
// 16-bit ids in chunks of eight. Slabs are cut from the front, where the hubs are, for as long as
// they are well filled; what remains of the lists keeps its 32-bit ids.
#pragma once

#include <cstdint>
#include <vector>

#include "ksweep/graph/device_graph.hpp"
#include "ksweep/graph/orient.hpp"

namespace ksweep::graph::triangles {

inline constexpr Vertex slab_width = 65535;
inline constexpr unsigned padding_id = 65535;  // fills a list's last chunk
inline constexpr unsigned ids_per_chunk = 8;
using Chunk = uint4;

// The start of one list, as chunks of its slab.
struct alignas(8) Segment {
  std::uint32_t first, chunks;
};

// A block's work: a vertex's list, and some of the segments that end just before that vertex.
struct Task {
  Segment own;
  EdgeIndex first_segment;
  unsigned segments;
};

struct Slab {
  DeviceArray<Chunk> chunks;
  DeviceArray<Segment> segments;
  DeviceArray<Task> heavy_tasks;
  DeviceArray<Task> light_tasks;  // too small to keep a block busy
};

struct SlabbedGraph {
  std::vector<Slab> slabs;
  DeviceCsr rest;
  DeviceArray<Vertex> rest_sources;  // for each arc

  SlabbedGraph(Run& run, const SplitLists& graph);
};

}  // namespace ksweep::graph::triangles
