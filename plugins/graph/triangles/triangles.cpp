// The `triangles` plugin. Each variant has a file of its own.
#include "triangles.hpp"

#include <ksweep/graph/answer_table.hpp>
#include <ksweep/plugin.hpp>

namespace ksweep::graph::triangles {
namespace {

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("triangles", "the number of triangles in a graph");
  kernel.outputs({"count"});
#ifdef KSWEEP_CUDA
  add_bitmap(kernel);
  add_simple(kernel);
#endif
  add_openmp(kernel);
  return kernel;
}

}  // namespace

void Problem::save(const Save& save) const { AnswerTable(save, {"count"}).row(count.host[0]); }

}  // namespace ksweep::graph::triangles

KSWEEP_PLUGIN(ksweep::graph::triangles::describe());
