// Graphs in GPU memory.
#pragma once

#include <ksweep/sdk/run.hpp>

#include "ksweep/graph/csr.hpp"

#ifdef KSWEEP_CUDA

namespace ksweep::graph {

struct DeviceCsr {
  DeviceArray<EdgeIndex> offsets;
  DeviceArray<Vertex> targets;

  Csr view() const {
    return {offsets.data(), targets.data(), static_cast<Vertex>(offsets.size() - 1),
            targets.size()};
  }
};

// For a variant's constructor: the problem's graph on the trial's GPU. The host has put a
// GraphProblem's there already; any other is copied once for all the problem's trials.
Csr upload_graph(Run& run, const Graph& graph);

}  // namespace ksweep::graph

#endif  // KSWEEP_CUDA
