// Direction-optimising search (Beamer, Asanovic and Patterson, 2012). A level either pushes along
// the frontier's arcs, or lets each unseen vertex pull: look through its in-neighbours until it
// finds one in the frontier.
#pragma once

#include <algorithm>
#include <ksweep/graph/csr.hpp>

#include "bfs.hpp"

namespace ksweep::graph::bfs {

// A vertex's lead is the one of highest in-degree among its first in-neighbours, or `none`. Most
// pulls end there, and then need not read the list (Yasui, Fujisawa and Sato, 2014).
inline constexpr Vertex has_others = max_vertex_count + 1;  // a mark on a lead

// Each costs a trip to memory, which a better lead repays only over many searches.
inline Vertex lead_candidates(std::uint64_t searches) {
  return static_cast<Vertex>(std::min<std::uint64_t>(searches, 128));
}

KSWEEP_HOST_DEVICE inline Vertex lead_of(const Csr& in_arcs, Vertex v, Vertex candidates) {
  const VertexList list = in_arcs.neighbours(v);
  if (list.size <= 1) return list.size == 0 ? none : list[0];
  Vertex best = list[0];
  Vertex highest = 0;
  for (Vertex i = 0; i < candidates && i < list.size; ++i) {
    const Vertex degree = in_arcs.degree(list[i]);
    best = degree > highest ? list[i] : best;
    highest = degree > highest ? degree : highest;
  }
  return best | has_others;
}

KSWEEP_HOST_DEVICE inline bool starts_pulling(EdgeIndex frontier_arcs, EdgeIndex all_arcs) {
  return frontier_arcs > all_arcs / 15;
}

// Each pull has to pay for a look at every vertex, and at the lists of those that stay unseen.
KSWEEP_HOST_DEVICE inline bool keeps_pulling(EdgeIndex found, EdgeIndex unseen, Vertex all) {
  return found > unseen / 32 && found > all / 512;
}

}  // namespace ksweep::graph::bfs
