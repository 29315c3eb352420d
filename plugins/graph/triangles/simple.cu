// Triangles, the plain way. With edges oriented by degree, each triangle is one edge (u, v) and one
// vertex in both their lists. A team takes an edge, and its lanes search one list for the other's
// vertices, as in TriCore (Hu, Liu and Huang, 2018).
#include "ksweep/graph/balance.cuh"
#include "ksweep/graph/intersect.hpp"
#include "ksweep/graph/orient.hpp"
#include "triangles.hpp"

namespace ksweep::graph::triangles {
namespace {

__global__ void count_by_edge(Csr earlier, Turn turn, std::uint64_t* total) {
  const Team team;
  std::uint64_t count = 0;
  for_each_arc(team, earlier, [&](Vertex u, EdgeIndex arc) {
    if (turn.step > 1 && u % turn.step != turn.first) return;
    const Vertex v = earlier.targets[arc];
    for_each_common(team, earlier.neighbours(u), earlier.neighbours(v), [&](Vertex) { ++count; });
  });
  add_to_total(total, count);
}

struct Simple {
  Csr earlier;

  Simple(Problem& problem, Run& run) : earlier(earlier_neighbours(run, problem.graph)) {}

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.count);
    run.launch(count_by_edge, earlier, Turn(run), problem.count);
    run.add_up(problem.count);
  }
};

}  // namespace

void add_simple(Kernel<Problem>& kernel) {
  kernel.gpu<Simple>("simple", {.help = "a team an edge, with binary searches",
                                .async = true,
                                .block = {8, 32},
                                .splits_over_gpus = true,
                                .splits_over_ranks = true});
}

}  // namespace ksweep::graph::triangles
