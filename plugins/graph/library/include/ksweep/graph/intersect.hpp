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

// The same by one thread, in rising order: a merge, or searches if one list is far longer.
template <class Visit>
KSWEEP_HOST_DEVICE void for_each_common(VertexList a, VertexList b, Visit visit) {
  if (a.size / 16 > b.size || b.size / 16 > a.size) {
    for_each_common(Solo{}, a, b, visit);
    return;
  }
  for (Vertex i = 0, j = 0; i < a.size && j < b.size;) {
    const Vertex from_a = a[i];
    const Vertex from_b = b[j];
    if (from_a == from_b) visit(from_a);
    i += from_a <= from_b;
    j += from_b <= from_a;
  }
}

}  // namespace ksweep::graph
