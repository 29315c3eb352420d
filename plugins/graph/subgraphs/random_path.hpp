// One random path through a search estimates the whole search's cost (Knuth, 1975). A path favours
// the start of each list, where the hubs are, and weighs its choices to make up for that.
#pragma once

#include <cmath>
#include <ksweep/graph/csr.hpp>

#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

struct Choice {
  Vertex vertex;
  float weight;  // how many choices it stands for
};

class RandomPath {
 public:
  KSWEEP_HOST_DEVICE RandomPath(unsigned sample, unsigned samples)
      : sample_(sample), samples_(samples) {}

  KSWEEP_HOST_DEVICE Choice root(const Csr& graph) const {
    const Vertex v = graph.source(pick(graph.arc_count, (sample_ + 0.5) / samples_));
    return {v, weight_of(graph.offsets[v], graph.offsets[v + 1], graph.arc_count)};
  }

  KSWEEP_HOST_DEVICE Choice step(unsigned level, VertexList candidates) const {
    unsigned seed = sample_ * most_vertices + level;
    for (int i = 0; i < 3; ++i) seed = (seed ^ seed >> 15) * 0x9E3779B1U;
    const EdgeIndex place = pick(candidates.size, seed * 0x1p-32);
    return {candidates[place], weight_of(place, place + 1, candidates.size)};
  }

 private:
  KSWEEP_HOST_DEVICE static EdgeIndex pick(EdgeIndex count, double fraction) {
    return static_cast<EdgeIndex>(fraction * fraction * count);
  }
  KSWEEP_HOST_DEVICE static float weight_of(EdgeIndex first, EdgeIndex end, EdgeIndex count) {
    return (sqrtf(first) + sqrtf(end)) * sqrtf(count) / (end - first);
  }

  unsigned sample_, samples_;
};

}  // namespace ksweep::graph::subgraphs
