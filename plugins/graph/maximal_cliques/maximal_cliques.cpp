// The `maximal_cliques` plugin. Each variant has a file of its own.
#include "maximal_cliques.hpp"

#include <ksweep/plugin.hpp>

namespace ksweep::graph::maximal_cliques {
namespace {

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>(
      "maximal_cliques", "the number of maximal cliques in a graph, and the size of the largest");
  kernel.outputs({"count", "largest"});
#ifdef KSWEEP_CUDA
  add_bitset(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace
}  // namespace ksweep::graph::maximal_cliques

KSWEEP_PLUGIN(ksweep::graph::maximal_cliques::describe());
