// Afforest (Sutton, Ben-Nun and Barak, 2018). Two edges of each vertex already gather most of a
// giant component into one set. Its members then skip the rest of their lists, since an edge that
// leaves the set is seen from its other end. Most edges are never read.
#pragma once

#include <ksweep/graph/union_find.hpp>

namespace ksweep::graph::components {

// How many vertices vote on which set is the giant.
constexpr unsigned most_voters = 32;

// Starts `v` under its least neighbour, which needs no atomic (as in ECL-CC; Jaiganesh and
// Burtscher, 2018). Returns the other neighbour to unite it with, or `v` if there is none.
KSWEEP_HOST_DEVICE inline Vertex start_set(const Csr& graph, CachedUnionFind sets, Vertex v) {
  const VertexList list = graph.neighbours(v);
  const bool hangs = list.size > 0 && list[0] < v;
  sets.start_under(v, hangs ? list[0] : v);
  return list.size > (hangs ? 1 : 0) ? list[list.size - 1] : v;
}

// Voters are the ends of evenly spaced arcs, so the set that spares the most work wins.
KSWEEP_HOST_DEVICE inline Vertex voter(const Csr& graph, unsigned i, unsigned voters) {
  return graph.arc_count == 0 ? 0 : graph.targets[graph.arc_count * (2 * i + 1) / (2 * voters)];
}

// The giant's root may still change, so it is looked up anew.
KSWEEP_HOST_DEVICE inline bool needs_whole_list(const Csr& graph, CachedUnionFind sets, Vertex v,
                                                Vertex giant) {
  return sets.find(v) != sets.find(giant) && graph.degree(v) > 1;
}

}  // namespace ksweep::graph::components
