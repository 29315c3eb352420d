// The GPU's part of orient.hpp.
#pragma once

#include "ksweep/graph/device_graph.hpp"

namespace ksweep::graph::detail {

#ifdef KSWEEP_CUDA
Csr earlier_on_gpu(Run& run, const Graph& graph);
Csr later_on_gpu(Run& run, const Csr& earlier);
#endif

}  // namespace ksweep::graph::detail
