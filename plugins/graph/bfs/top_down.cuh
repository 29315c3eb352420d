// Top-down search: each level follows every arc out of the one before, and the first to arrive at a
// vertex becomes its parent. A team's lanes share a piece of a list.
#pragma once

#include <ksweep/graph/frontier.cuh>

#include "bfs.hpp"

namespace ksweep::graph::bfs {

// Goes on from a vertex that it has found only if goes_on(its depth). Every thread of the grid must
// call it, and it ends with a barrier.
template <class GoesOn>
__device__ void search_top_down(const Team& team, const Csr& graph, FrontierQueue::View queue,
                                Vertex source, Visit* visits, GoesOn goes_on) {
  for (const std::size_t v : grid_stride(graph.vertex_count)) {
    visits[v] = v == source ? Visit{source, 0} : Visit{none, none};
  }
  Frontier frontier(graph, queue);
  if (thread_in_grid() == 0) frontier.push(source);
  const auto joins = [=](Vertex parent, Vertex v) {
    if (visits[v].parent != none || atomicCAS(&visits[v].parent, none, parent) != none)
      return false;
    const Vertex depth = visits[parent].depth + 1;
    visits[v].depth = depth;
    return goes_on(depth);
  };
  frontier.spread(joins, team);
}

}  // namespace ksweep::graph::bfs
