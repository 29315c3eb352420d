// The `maximal_cliques` plugin. Each variant has a file of its own.
#include "maximal_cliques.hpp"

#include <ksweep/graph/answer_table.hpp>
#include <ksweep/graph/clique_lists.hpp>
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

void Problem::save(const Save& save) const {
  const auto [count, largest] = answer.host[0];
  AnswerTable(save, {"largest", "count"}).row(largest, count);
  AnswerTable table(save, {"vertex", "clique"}, "cliques.csv");
  std::uint64_t number = 0;
  list_maximal_cliques(graph, count_to_list(save, count, "maximal cliques"),
                       [&](std::span<const Vertex> clique) {
                         for (const Vertex v : clique) table.row(names.name(v), number);
                         ++number;
                       });
}

}  // namespace ksweep::graph::maximal_cliques

KSWEEP_PLUGIN(ksweep::graph::maximal_cliques::describe());
