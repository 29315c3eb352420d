// Peeling (Matula and Beck, 1983) by levels, in one cooperative launch. At level k, the vertices of
// degree k are removed, then those that this brings down to k, and so on; all have core number k.
// The next level is the least degree that is left, so empty levels cost nothing.
//
// The x lanes of a team share a piece of a removed vertex's list; other teams take other pieces.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/frontier.cuh>
#include <ksweep/graph/union_find.cuh>

#include "kcore.hpp"

namespace ksweep::graph::kcore {
namespace {

// Signed, since a dangling vertex, counted as 1, loses two neighbours.
using Degree = int;
constexpr Degree no_level = max_vertex_count;  // above every degree

// A chain of vertices of degree 2 that ends in a leaf would be peeled one vertex a round. So this
// finds those chains at once, and writes every vertex's degree with theirs lowered to 1.
__device__ void find_first_degrees(const Csr& graph, UnionFind chains, Degree* degrees) {
  constexpr Vertex leaves = 0;  // the set of all leaves; vertex v is v + 1
  for (const std::size_t set : grid_stride(graph.vertex_count + std::size_t{1})) {
    chains.make_set(set);
  }
  cooperative_groups::this_grid().sync();
  for (const std::size_t v : grid_stride(graph.vertex_count)) {
    if (graph.degree(v) != 2) continue;
    for (const Vertex other : graph.neighbours(v)) {
      if (graph.degree(other) == 1) chains.unite(v + 1, leaves);
      if (graph.degree(other) == 2 && other < v) chains.unite(v + 1, other + 1);
    }
  }
  cooperative_groups::this_grid().sync();
  for (const std::size_t v : grid_stride(graph.vertex_count)) {
    const bool dangles = graph.degree(v) == 2 && chains.find(v + 1) == leaves;
    degrees[v] = dangles ? 1 : graph.degree(v);
  }
}

// One thread's share of the vertices that are left. It shrinks in place, with no atomics.
class Remaining {
 public:
  __device__ Remaining(Vertex vertex_count, Vertex* lists, const Degree* degrees)
      : list_(lists + thread_in_grid()), degrees_(degrees) {
    for (const std::size_t v : grid_stride(vertex_count)) keep(v, degrees[v]);
  }

  __device__ Degree least_degree() const { return least_degree_; }

  __device__ void push_level(Degree level, const Frontier& frontier) const {
    if (least_degree_ != level) return;
    for_each(count_, [&](Vertex v, Degree degree) {
      if (degree == level) frontier.push(v);
    });
  }

  // Gives the vertices that this level removed their number, and forgets them.
  __device__ void retire(Degree level, Vertex* cores) {
    const Vertex count = count_;
    count_ = 0;
    least_degree_ = no_level;
    for_each(count, [&](Vertex v, Degree degree) {
      if (degree <= level) {
        cores[v] = level;
      } else {
        keep(v, degree);
      }
    });
  }

 private:
  __device__ Vertex& entry(Vertex i) const { return list_[i * threads_per_grid()]; }

  __device__ void keep(Vertex v, Degree degree) {
    entry(count_++) = v;
    least_degree_ = min(least_degree_, degree);
  }

  template <class Visit>
  __device__ void for_each(Vertex count, Visit visit) const {
    for (Vertex i = 0; i < count; ++i) visit(entry(i), degrees_[entry(i)]);
  }

  Vertex* list_;
  const Degree* degrees_;
  Vertex count_ = 0;
  Degree least_degree_ = no_level;
};

// The least `value` of the grid. `*least` must be no_level before.
__device__ Degree least_in_grid(Degree value, Degree* least) {
  __shared__ Degree least_in_block;
  if (thread_in_block() == 0) least_in_block = no_level;
  __syncthreads();
  atomicMin(&least_in_block, value);
  __syncthreads();
  if (thread_in_block() == 0) atomicMin(least, least_in_block);
  cooperative_groups::this_grid().sync();
  return *least;
}

// `levels` has two places, so that one can be reset while the other is read.
__global__ void __launch_bounds__(1024)
    peel(Csr graph, FrontierQueue::View queue, Vertex* parents, Vertex* lists, Degree* degrees,
         Degree* levels, Vertex* cores) {
  if (thread_in_grid() == 0) levels[0] = no_level;
  find_first_degrees(graph, UnionFind(parents), degrees);
  Remaining remaining(graph.vertex_count, lists, degrees);
  Frontier frontier(graph, queue);
  for (unsigned turn = 0;; turn ^= 1) {
    const Degree level = least_in_grid(remaining.least_degree(), &levels[turn]);
    if (level == no_level) return;
    if (thread_in_grid() == 0) levels[turn ^ 1] = no_level;
    remaining.push_level(level, frontier);
    // A removed vertex is at or below the level, so lowering it further does no harm.
    frontier.spread([=](Vertex /*removed*/, Vertex neighbour) {
      return atomicSub(&degrees[neighbour], 1) == level + 1;
    });
    remaining.retire(level, cores);
  }
}

// Trials run one at a time, so they can share their memory.
struct Memory {
  FrontierQueue queue;
  DeviceArray<Vertex> parents, lists;
  DeviceArray<Degree> degrees, levels;

  explicit Memory(const Csr& graph)
      : queue(graph),
        parents(graph.vertex_count + std::size_t{1}),
        lists(graph.vertex_count),
        degrees(graph.vertex_count),
        levels(2) {}
};

class Peel {
 public:
  Peel(Problem& problem, Run& run)
      : graph_(upload_graph(run, problem.graph)), memory_(run.shared<Memory>(graph_)) {}

  void operator()(Problem& problem, Run& run) const {
    run.launch({.cooperative = true}, peel, graph_, memory_.queue.view(), memory_.parents,
               memory_.lists, memory_.degrees, memory_.levels, problem.cores);
  }

 private:
  Csr graph_;
  const Memory& memory_;
};

}  // namespace

void add_peel(Kernel<Problem>& kernel) {
  kernel.gpu<Peel>(
      "peel",
      {.help = "peels by levels, all in one cooperative launch", .async = true, .block = {32, 16}});
}

}  // namespace ksweep::graph::kcore
