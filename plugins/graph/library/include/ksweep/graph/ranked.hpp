// A graph numbered anew by falling degree, with whole lists, on the CPU. orient.hpp keeps halves.
#pragma once

#include "ksweep/graph/csr.hpp"

namespace ksweep::graph {

struct RankedLists : Csr {
  const Vertex* earlier_counts = nullptr;
  const Vertex* mirrors = nullptr;    // for the arc from v to w: the place of v in w's list
  const Vertex* originals = nullptr;  // each vertex's number in the input

  KSWEEP_HOST_DEVICE VertexList earlier(Vertex v) const {
    return {targets + offsets[v], earlier_counts[v]};
  }
  KSWEEP_HOST_DEVICE EdgeIndex first_later_arc(Vertex v) const {
    return offsets[v] + earlier_counts[v];
  }
  KSWEEP_HOST_DEVICE EdgeIndex reverse(EdgeIndex arc) const {
    return offsets[targets[arc]] + mirrors[arc];
  }
  // The neighbours of the arc's target that come before its source.
  KSWEEP_HOST_DEVICE VertexList before_source(EdgeIndex arc) const {
    return {targets + offsets[targets[arc]], mirrors[arc]};
  }

  // Cuts the vertices into `parts` ranges of about as many arcs. Part `parts` starts after the last
  // vertex that has an arc.
  KSWEEP_HOST_DEVICE Vertex start_of_part(unsigned part, unsigned parts) const {
    return count_below(offsets, vertex_count, arc_count * part / parts);
  }
};

// A variant's constructor gets one with run.shared<RankedGraph>(graph).
class RankedGraph {
 public:
  explicit RankedGraph(const Graph& graph);

  RankedLists lists() const;

 private:
  void sort_earlier_halves(const Graph& graph, const Array<Vertex>& places);
  void fill_later_halves();

  Array<EdgeIndex> offsets_;
  Array<Vertex> targets_, earlier_counts_, mirrors_, originals_;
};

}  // namespace ksweep::graph
