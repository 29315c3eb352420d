// The `cliques` plugin. Each variant has a file of its own.
#include "cliques.hpp"

#include <ksweep/graph/answer_table.hpp>
#include <ksweep/graph/clique_lists.hpp>
#include <ksweep/plugin.hpp>

namespace ksweep::graph::cliques {
namespace {

Kernel<Problem> describe() {
  auto kernel = graph_kernel<Problem>("cliques", "the number of cliques of k vertices in a graph");
  kernel.outputs({"count"});
  kernel.param(
      "k", 4, {.help = "vertices in a clique", .scope = Scope::answer, .min = 3, .max = largest_k});
  std::vector<std::string> pivoting = {"openmp"};
#ifdef KSWEEP_CUDA
  add_bitset(kernel);
  add_simple(kernel);
  pivoting.emplace_back("bitset");
#endif
  add_openmp(kernel);
  kernel.param("pivot_from", largest_listed_k + 1,
               {.help = "the least k that is counted by pivoting and not by listing",
                .scope = Scope::speed,
                .min = 3,
                .max = largest_listed_k + 1,
                .variants = pivoting});
  return kernel;
}

}  // namespace

void Problem::save(const Save& save) const {
  const std::uint64_t count = answer.host[0].count;
  AnswerTable(save, {"count"}).row(count);
  const unsigned k = clique_size(save);
  std::vector<std::string> cells(k);
  for (unsigned i = 0; i < k; ++i) cells[i] = "vertex" + std::to_string(i + 1);
  AnswerTable table(save, cells, "cliques.csv");
  list_cliques(graph, k, count_to_list(save, count, "cliques"),
               [&](std::span<const Vertex> clique) {
                 for (unsigned i = 0; i < k; ++i) cells[i] = names.name(clique[i]);
                 table.row(cells);
               });
}

}  // namespace ksweep::graph::cliques

KSWEEP_PLUGIN(ksweep::graph::cliques::describe());
