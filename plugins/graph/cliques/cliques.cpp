// The `cliques` plugin. Each variant has a file of its own.
#include "cliques.hpp"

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
}  // namespace ksweep::graph::cliques

KSWEEP_PLUGIN(ksweep::graph::cliques::describe());
