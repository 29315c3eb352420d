// Intersection of sorted vertex lists, on the host and on the GPU.
#pragma once

#include "ksweep/graph/csr.hpp"
#include "ksweep/graph/solo.hpp"

namespace ksweep::graph {

// Calls visit(v) for each common vertex, in the lane of `team` that finds it: the lanes share the
// shorter list, and search the longer one.
template <class AnyTeam, class Visit>
KSWEEP_HOST_DEVICE void for_each_common(const AnyTeam& team, VertexList a, VertexList b,
                                        Visit visit) {
  const VertexList shorter = a.size < b.size ? a : b;
  const VertexList longer = a.size < b.size ? b : a;
  for (Vertex i = team.lane(); i < shorter.size; i += team.size()) {
    if (longer.contains(shorter[i])) visit(shorter[i]);
  }
}

// Calls visit(i, a[i]) for each a[i] that is in `b`, in rising order.
template <class Visit>
KSWEEP_HOST_DEVICE void merge_lists(VertexList a, VertexList b, Visit visit) {
  if (a.size == 0 || b.size == 0) return;
  // Only the list that moves is read: a warp's loads are scattered, and each lane's costs a cycle.
  Vertex from_a = a[0];
  Vertex from_b = b[0];
  for (Vertex i = 0, j = 0;;) {
    if (from_a == from_b) visit(i, from_a);
    const bool a_moves = from_a <= from_b;
    const bool b_moves = from_b <= from_a;
    i += a_moves;
    j += b_moves;
    if (i == a.size || j == b.size) return;
    if (a_moves) from_a = a[i];
    if (b_moves) from_b = b[j];
  }
}

// As for a team, but by one thread and in rising order: a merge, or searches if one list is far
// longer.
template <class Visit>
KSWEEP_HOST_DEVICE void for_each_common(VertexList a, VertexList b, Visit visit) {
  if (a.size / 16 > b.size || b.size / 16 > a.size) {
    for_each_common(Solo{}, a, b, visit);
  } else {
    merge_lists(a, b, [&](Vertex /*i*/, Vertex v) { visit(v); });
  }
}

}  // namespace ksweep::graph
