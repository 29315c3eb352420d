// Turns edges in any order into a Graph.
#pragma once

#include <vector>

#include "edges.hpp"

namespace ksweep::graph {

// Drops loops, and keeps the lightest of repeated edges. Every end must be below `vertex_count`.
Graph build_graph(std::vector<EdgeBatch> batches, Vertex vertex_count, bool directed);

// Builds the graph that `options` ask for, and adds what was dropped to the report.
LoadedGraph finish(RawGraph raw, const LoadOptions& options);

// About the most memory that building takes, the batches included.
inline double bytes_to_build(double vertices, double edges, bool weighted) {
  return 12 * vertices + (weighted ? 52 : 20) * edges;
}

}  // namespace ksweep::graph
