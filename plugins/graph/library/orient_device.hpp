// The GPU's part of orient.hpp.
#pragma once

#include "ksweep/graph/device_graph.hpp"

namespace ksweep::graph::detail {

enum class Half { earlier, later };

#ifdef KSWEEP_CUDA
DeviceCsr orient_on_gpu(Run& run, const Csr& graph, Half half);
#endif

}  // namespace ksweep::graph::detail
