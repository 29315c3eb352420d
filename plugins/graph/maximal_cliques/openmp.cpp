// Maximal cliques on the CPU: the search of bitset.cu, with a thread for a team.
#include "goal.hpp"
#include "ksweep/graph/pivot/on_cpu.hpp"

namespace ksweep::graph::maximal_cliques {
namespace {

struct OpenMp {
  pivot::CpuSearch search;

  OpenMp(Problem& problem, Run& run) : search(run, split_neighbours(run, problem.graph)) {}

  void operator()(Problem& problem, Run& run) {
    run.zero(problem.answer);
    search(Goal{run.data(problem.answer)});
  }
};

}  // namespace

void add_openmp(Kernel<Problem>& kernel) {
  kernel.cpu<OpenMp>("openmp", {.help = "Bron-Kerbosch with pivoting, on bit sets"});
}

}  // namespace ksweep::graph::maximal_cliques
