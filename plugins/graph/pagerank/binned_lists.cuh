// The lists of in-neighbours, arranged for an even load. The vertices are numbered anew by falling
// in-degree. The lists of the first ones, the hubs, are cut into pieces; every other list is one
// piece. So pieces of like length lie together, and a bin of them is a range.
#pragma once

#include <array>
#include <ksweep/graph/device_graph.hpp>

namespace ksweep::graph::pagerank {

// The arcs that a lane has under way at once.
constexpr unsigned batch = 8;
constexpr Vertex longest_piece = 1024;
// Bin b is for teams of 2^b lanes. Below the last bin, one batch of such a team covers a piece.
constexpr unsigned bin_count = 6;

struct BinnedLists {
  DeviceArray<Vertex> places;  // by old number
  DeviceArray<Vertex> out_degrees;
  DeviceCsr pieces;
  Vertex hub_count = 0;
  DeviceArray<std::uint64_t> first_pieces;  // of each hub, and of the vertex after them
  // Bin b starts where bin b + 1 ends, and the last at 0. Bin 0 ends where the empty lists start.
  std::array<Vertex, bin_count> bin_ends{};

  BinnedLists(Run& run, const Csr& graph, bool is_directed);

  // How many arcs leave the first `count` vertices.
  EdgeIndex arcs_from_first(Run& run, Vertex count) const;
};

}  // namespace ksweep::graph::pagerank
