// Peeling (Matula and Beck, 1983) by levels, in one cooperative launch. At level k, the vertices of
// degree k are removed, then those that this brings down to k, and so on; all have core number k.
// The next level is the least degree that is left, so empty levels cost nothing.
//
// A path or a thin strip would lose a few vertices a round, for thousands of rounds. Such a cascade
// is interrupted, and the chains that it would have run along are found and removed at once.
//
// The x lanes of a team share a piece of a removed vertex's list; other teams take other pieces.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/frontier.cuh>
#include <ksweep/graph/union_find.cuh>

#include "kcore.hpp"

namespace ksweep::graph::kcore {
namespace {

// Counts the neighbours whose lists have not been followed.
using Degree = int;
constexpr Degree no_level = max_vertex_count;  // above every degree
constexpr Degree postponed = -1;               // or less: due at this level, but not yet removed

// One thread's share of the vertices that are left. It shrinks in place, with no atomics.
class Remaining {
 public:
  __device__ Remaining(const Csr& graph, Vertex* lists, Degree* degrees)
      : list_(lists + thread_in_grid()), degrees_(degrees) {
    for (const std::size_t v : grid_stride(graph.vertex_count)) {
      degrees[v] = graph.degree(v);
      keep(v, graph.degree(v));
    }
  }

  __device__ Degree least_degree() const { return least_degree_; }

  template <class Visit>
  __device__ void for_each(Visit visit) const {
    for (Vertex i = 0; i < count_; ++i) visit(entry(i), degrees_[entry(i)]);
  }

  // Forgets the vertices for which is_gone(vertex, degree) is true.
  template <class IsGone>
  __device__ void drop_if(IsGone is_gone) {
    const Remaining before = *this;
    count_ = 0;
    least_degree_ = no_level;
    before.for_each([&](Vertex v, Degree degree) {
      if (!is_gone(v, degree)) keep(v, degree);
    });
  }

 private:
  __device__ Vertex& entry(Vertex i) const { return list_[i * threads_per_grid()]; }

  __device__ void keep(Vertex v, Degree degree) {
    entry(count_++) = v;
    least_degree_ = min(least_degree_, degree);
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

// Calls remove(v) for the postponed vertices, and for those that are sure to follow them: a vertex
// one above the level goes as soon as any neighbour does, so a connected set of them goes together.
template <class Remove>
__device__ void remove_chains(const Csr& graph, UnionFind chains, const Degree* degrees,
                              Degree level, Remaining& remaining, Remove remove) {
  constexpr Vertex longest_list = 64;  // one thread reads it; a hub's is left to the cascade
  constexpr Vertex doomed = 0;         // the set that goes; vertex v is v + 1
  if (thread_in_grid() == 0) chains.make_set(doomed);
  remaining.for_each([&](Vertex v, Degree degree) {
    if (degree <= level + 1) chains.make_set(v + 1);
  });
  cooperative_groups::this_grid().sync();
  remaining.for_each([&](Vertex v, Degree degree) {
    if (degree <= postponed) chains.unite(v + 1, doomed);
    if (degree > level + 1 || graph.degree(v) > longest_list) return;
    for (const Vertex other : graph.neighbours(v)) {
      const bool is_mine = other < v || degree <= postponed;
      if (is_mine && degrees[other] == level + 1) chains.unite(v + 1, other + 1);
    }
  });
  cooperative_groups::this_grid().sync();
  remaining.drop_if([&](Vertex v, Degree degree) {
    const bool goes = degree <= level + 1 && chains.find(v + 1) == doomed;
    if (goes) remove(v);
    return goes;
  });
}

// Follows the removals, and those that they cause. A thread that has seen far more than its share
// of the whole graph's arcs is in a narrow cascade, and postpones what it finds.
__device__ void cascade(Frontier& frontier, EdgeIndex arc_count, Degree* degrees, Degree level) {
  std::int64_t patience = 32 + 2 * arc_count / threads_per_grid();
  frontier.spread([&](Vertex /*removed*/, Vertex neighbour) {
    --patience;
    // A removed vertex is at or below the level, so lowering it further does no harm.
    const bool is_due = atomicSub(&degrees[neighbour], 1) == level + 1;
    if (is_due && patience < 0) atomicExch(&degrees[neighbour], postponed);
    return is_due && patience >= 0;
  });
}

// `levels` has two places, so that one can be reset while the other is read.
__global__ void __launch_bounds__(1024)
    peel(Csr graph, FrontierQueue::View queue, Vertex* parents, Vertex* lists, Degree* degrees,
         Degree* levels, Vertex* cores) {
  if (thread_in_grid() == 0) levels[0] = no_level;
  Remaining remaining(graph, lists, degrees);
  Frontier frontier(graph, queue);
  Degree level = 0;
  for (unsigned turn = 0;; turn ^= 1) {
    const Degree least = least_in_grid(remaining.least_degree(), &levels[turn]);
    if (least == no_level) return;
    if (thread_in_grid() == 0) levels[turn ^ 1] = no_level;
    level = max(level, least);
    if (least <= postponed) {
      remove_chains(graph, UnionFind(parents), degrees, level, remaining, [&](Vertex v) {
        degrees[v] = cores[v] = level;
        frontier.push(v);
      });
    } else if (remaining.least_degree() == level) {
      remaining.for_each([&](Vertex v, Degree degree) {
        if (degree == level) frontier.push(v);
      });
    }
    cascade(frontier, graph.arc_count, degrees, level);
    remaining.drop_if([&](Vertex v, Degree degree) {
      const bool is_removed = degree > postponed && degree <= level;
      if (is_removed) cores[v] = level;
      return is_removed;
    });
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
