// The part of each list that is below its own vertex. The lists are sorted, so any graph is
// oriented by its own numbering as it stands. That is free, and as good as orient.hpp if these
// parts are short.
#pragma once

#include <cstdint>
#include <ksweep/sdk/run.hpp>

#include "ksweep/graph/balance.cuh"

namespace ksweep::graph {

// A thread can take all of a vertex whose lower list is no longer than this.
inline constexpr Vertex most_in_tiny_list = 12;

struct LowerLists {
  Csr graph;
  Vertex longest = 0;
  Vertex with_neighbours = 0;
  Vertex above_eight = 0;  // how many whole lists are longer than degree_order.cuh's most_for_eight
  double pairs = 0;        // of vertices that share a lower list
  double paths = 0;        // of two arcs, both downwards, that the whole lists show

  bool are_tiny() const { return longest <= most_in_tiny_list; }
};

// One pass over the vertices, for which it waits.
LowerLists measure_lower_lists(Run& run, const Csr& graph);

// Whether `reuse` runs that merge these lists would lose more time than orient.hpp takes.
bool repays_orienting(const LowerLists& lists, std::uint64_t reuse);

}  // namespace ksweep::graph
