// The four measures, and the order of the edges in the result.
#pragma once

#include <cmath>
#include <ksweep/graph/csr.hpp>

namespace ksweep::graph::similarity {

enum class Measure { jaccard, overlap, adamic_adar, common_neighbors };

// What a common neighbour, whose degree is at least 2, adds to the Adamic-Adar index.
KSWEEP_HOST_DEVICE inline double adamic_adar_weight(Vertex degree) {
  return degree < 2 ? 0 : 1 / std::log(static_cast<double>(degree));
}

// An edge's score. `common` counts its ends' common neighbours, or sums their Adamic-Adar weights.
KSWEEP_HOST_DEVICE inline double score(Measure measure, double common, Vertex degree_a,
                                       Vertex degree_b) {
  if (measure == Measure::jaccard) return common / (degree_a + degree_b - common);
  if (measure == Measure::overlap) return common / (degree_a < degree_b ? degree_a : degree_b);
  return common;
}

// The edges (a, b) with a < b are numbered by rising a, and then by rising b.
struct EdgeNumbers {
  Csr graph;
  const EdgeIndex* ends;  // for each a, one past its last edge

  KSWEEP_HOST_DEVICE EdgeIndex operator()(Vertex a, Vertex b) const {
    const Vertex low = a < b ? a : b;
    const VertexList list = graph.neighbours(low);
    return ends[low] - (list.size - list.below(a < b ? b : a).size);
  }
};

}  // namespace ksweep::graph::similarity
