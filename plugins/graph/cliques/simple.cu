// k-cliques, the plain way: list them all, by backtracking (Chiba and Nishizeki, 1985). A team
// takes an edge of the oriented graph, and each lane some of the triangles on it. From there a lane
// tries every earlier neighbour of the clique's last vertex, with a binary search for each other
// member.
#include "cliques.hpp"
#include "ksweep/graph/balance.cuh"
#include "ksweep/graph/intersect.hpp"
#include "ksweep/graph/orient.hpp"

namespace ksweep::graph::cliques {
namespace {

__device__ bool is_listed_by_all(const Csr& earlier, const Vertex* members, unsigned count,
                                 Vertex v) {
  for (unsigned i = 0; i < count; ++i) {
    if (!earlier.neighbours(members[i]).contains(v)) return false;
  }
  return true;
}

// The k-cliques that grow from the triangle in the first three of `members`.
__device__ std::uint64_t count_from_triangle(const Csr& earlier, Vertex* members, unsigned k) {
  if (k == 3) return 1;
  Vertex tried[largest_k];  // for each size, how many vertices have been tried as the next member
  tried[3] = 0;
  std::uint64_t count = 0;
  for (unsigned size = 3; size >= 3;) {
    const VertexList choices = earlier.neighbours(members[size - 1]);
    if (tried[size] == choices.size) {
      --size;
      continue;
    }
    const Vertex v = choices[tried[size]++];
    if (!is_listed_by_all(earlier, members, size - 1, v)) continue;
    if (size + 1 == k) {
      ++count;
    } else {
      members[size++] = v;
      tried[size] = 0;
    }
  }
  return count;
}

__global__ void count_by_edge(Csr earlier, unsigned k, Answer* answer) {
  const Team team;
  std::uint64_t count = 0;
  for_each_arc(team, earlier, [&](Vertex u, EdgeIndex arc) {
    const Vertex v = earlier.targets[arc];
    for_each_common(team, earlier.neighbours(u), earlier.neighbours(v), [&](Vertex w) {
      Vertex members[largest_k];
      members[0] = u;
      members[1] = v;
      members[2] = w;
      count += count_from_triangle(earlier, members, k);
    });
  });
  add_to_total(&answer->count, count);
}

struct Simple {
  Csr earlier;

  Simple(Problem& problem, Run& run) : earlier(earlier_neighbours(run, problem.graph)) {}

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.answer);
    run.launch(count_by_edge, earlier, clique_size(run), problem.answer);
  }
};

}  // namespace

void add_simple(Kernel<Problem>& kernel) {
  kernel.gpu<Simple>("simple", {.help = "a team an edge; lists every clique, so keep k small",
                                .async = true,
                                .block = {8, 32}});
}

}  // namespace ksweep::graph::cliques
