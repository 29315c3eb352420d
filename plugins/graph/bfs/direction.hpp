// Direction-optimising search (Beamer, Asanovic and Patterson, 2012). A level either pushes along
// the frontier's arcs, or lets each unseen vertex pull: look through its in-neighbours until it
// finds one in the frontier.
#pragma once

#include <ksweep/graph/csr.hpp>

#include "bfs.hpp"

namespace ksweep::graph::bfs {

// A vertex's lead is its in-neighbour of highest in-degree, or `none`. Most pulls end there, and
// then need not read the list (Yasui, Fujisawa and Sato, 2014).
inline constexpr Vertex has_others = max_vertex_count + 1;  // a mark on a lead

KSWEEP_HOST_DEVICE inline Vertex lead_of(Vertex best, Vertex in_degree) {
  return in_degree == 0 ? none : in_degree == 1 ? best : best | has_others;
}

KSWEEP_HOST_DEVICE inline bool starts_pulling(EdgeIndex frontier_arcs, EdgeIndex all_arcs) {
  return frontier_arcs > all_arcs / 15;
}

// Each pull has to pay for a look at every vertex, and at the lists of those that stay unseen.
KSWEEP_HOST_DEVICE inline bool keeps_pulling(EdgeIndex found, EdgeIndex unseen, Vertex all) {
  return found > unseen / 32 && found > all / 512;
}

}  // namespace ksweep::graph::bfs
