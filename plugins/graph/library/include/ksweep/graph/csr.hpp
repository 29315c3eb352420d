// Views of adjacency lists, which work the same on the host and on the GPU.
#pragma once

#include <ksweep/sdk/element.hpp>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

// How many of the `count` rising `values` are below `bound`.
template <class Value, class Index>
KSWEEP_HOST_DEVICE Index count_below(const Value* values, Index count, Value bound) {
  Index low = 0;
  while (low < count) {
    const Index middle = low + (count - low) / 2;
    if (values[middle] < bound) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// Vertices in rising order.
struct VertexList {
  const Vertex* data = nullptr;
  Vertex size = 0;

  KSWEEP_HOST_DEVICE const Vertex* begin() const { return data; }
  KSWEEP_HOST_DEVICE const Vertex* end() const { return data + size; }
  KSWEEP_HOST_DEVICE Vertex operator[](Vertex i) const { return data[i]; }
  KSWEEP_HOST_DEVICE VertexList first(Vertex count) const { return {data, count}; }
  KSWEEP_HOST_DEVICE VertexList below(Vertex v) const { return first(count_below(data, size, v)); }
  KSWEEP_HOST_DEVICE VertexList from(Vertex v) const {
    const Vertex skipped = count_below(data, size, v);
    return {data + skipped, size - skipped};
  }

  KSWEEP_HOST_DEVICE bool contains(Vertex v) const {
    const Vertex place = count_below(data, size, v);
    return place < size && data[place] == v;
  }
};

// An arc is one entry of one list, so an undirected edge is two arcs.
struct Csr {
  const EdgeIndex* offsets = nullptr;
  const Vertex* targets = nullptr;
  Vertex vertex_count = 0;
  EdgeIndex arc_count = 0;

  KSWEEP_HOST_DEVICE Vertex degree(Vertex v) const {
    return static_cast<Vertex>(offsets[v + 1] - offsets[v]);
  }
  KSWEEP_HOST_DEVICE VertexList neighbours(Vertex v) const {
    return {targets + offsets[v], degree(v)};
  }

  // The vertex whose list holds `arc`; it must be known to lie in [first, last].
  KSWEEP_HOST_DEVICE Vertex source(EdgeIndex arc, Vertex first, Vertex last) const {
    return first + count_below(offsets + first + 1, last - first, arc + 1);
  }
  KSWEEP_HOST_DEVICE Vertex source(EdgeIndex arc) const { return source(arc, 0, vertex_count - 1); }
};

inline Csr view(const Graph& graph) {
  return {graph.offset_array().data(), graph.neighbour_array().data(), graph.vertex_count(),
          graph.neighbour_array().size()};
}

}  // namespace ksweep::graph
