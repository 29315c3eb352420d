// Maximal cliques on the GPU: Bron and Kerbosch's search with pivoting, on bit sets. The graph
// library's pivot/search.hpp is the search, and goal.hpp what it counts.
#include "goal.hpp"
#include "ksweep/graph/pivot/on_gpu.cuh"

namespace ksweep::graph::maximal_cliques {
namespace {

struct Bitset {
  pivot::GpuSearch<Goal> search;

  Bitset(Problem& problem, Run& run) : search(run, split_neighbours(run, problem.graph)) {}

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.answer);
    search(run, Goal{run.data(problem.answer)});
  }
};

}  // namespace

void add_bitset(Kernel<Problem>& kernel) {
  kernel.gpu<Bitset>(
      "bitset", {.help = "Bron-Kerbosch with pivoting, a warp to a subtree", .block = {32, 4}});
}

}  // namespace ksweep::graph::maximal_cliques
