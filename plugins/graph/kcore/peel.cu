// Peeling (Matula and Beck, 1983) by levels, in one cooperative launch. At level k, the vertices of
// degree k are removed, then those that this brings down to k, and so on; all have core number k.
//
// The time goes into waiting for one step after another, so there are three ways to wait less:
// - A block follows up the removals that it causes by itself (see cascade.cuh).
// - Where the graph leaves the GPU idle, groups of blocks peel copies of the degrees. Each has its
//   own ranges of levels, and passes those of the others in one cascade.
// - A path or a thin strip would lose a few vertices a step, for thousands of steps. Such a cascade
//   is interrupted, and the chains that it would have run along are found and removed at once.
#include <algorithm>
#include <cmath>
#include <ksweep/graph/arena.hpp>
#include <ksweep/graph/degree_order.hpp>
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/union_find.hpp>

#include "cascade.cuh"
#include "kcore.hpp"

namespace ksweep::graph::kcore {
namespace {

struct Plan {
  unsigned group_count;
  unsigned steps_per_round;  // that a block may take before it waits for its group
};

// Each array but `cores` has a part for each group.
struct Arrays {
  Csr graph;
  Plan plan;
  BlockGroup::Memory* groups;
  Degree* degrees;
  Vertex *lists, *parents;
  BlockQueue::Arcs* shared_lists;
  Vertex* cores;
};

class Peeling {
 public:
  __device__ explicit Peeling(const Arrays& arrays)
      : arrays_(arrays),
        graph_(arrays.graph),
        group_(arrays.groups, arrays.plan.group_count),
        degrees_(own_part(arrays.degrees, graph_.vertex_count)),
        remaining_(graph_, group_, own_part(arrays.lists, graph_.vertex_count), degrees_),
        cascade_(graph_, group_, degrees_,
                 own_part(arrays.shared_lists, Cascade::most_shared_lists(graph_))) {
    group_.start();
  }

  __device__ void run() {
    unsigned range = 0;
    unsigned first = 0;
    unsigned end = end_of_range(0);
    // No vertex that is left has a degree below `least`.
    for (unsigned least = 0; least <= max_vertex_count;) {
      while (end <= least || range % group_.count() != group_.index()) {
        ++range;
        first = end;
        end = end_of_range(first);
      }
      const bool is_own = least >= first;
      const auto level = static_cast<Degree>(is_own ? least : first - 1);
      cascade_.begin(level, is_own ? arrays_.cores : nullptr);
      least = peel_level(level);
    }
  }

 private:
  template <class T>
  __device__ T* own_part(T* array, std::size_t size_of_part) const {
    return array + group_.index() * size_of_part;
  }

  // Higher levels have fewer vertices, and take fewer steps.
  __device__ static unsigned end_of_range(unsigned first) { return first + 2 + first / 8; }

  // Returns a bound below the degrees that are left. In the first round a vote says that a block
  // has found a vertex to remove, and in later ones that it has been interrupted.
  __device__ unsigned peel_level(Degree level) {
    const bool finds = find_due(level);
    const unsigned steps = arrays_.plan.steps_per_round;
    BlockGroup::Round round{};
    unsigned waited = 0;
    for (bool is_first = true;; is_first = false) {
      const bool is_interrupted = cascade_.run(round, steps);
      if (is_first && is_interrupted && thread_in_block() == 0) cascade_.ask_for_round();
      round = group_.meet(is_first ? finds : is_interrupted);
      if (is_first && !round.has_votes) return group_.least();
      const bool goes_on = !is_first && round.has_votes;
      if (!goes_on && round.begin == round.end) return level + 1;
      waited += goes_on ? steps : 0;
      if (waited > steps_before_chains()) {
        round.end = find_chains(level).end;
        waited = 0;
      }
    }
  }

  // Looking for chains takes a fraction of this.
  __device__ unsigned steps_before_chains() const {
    return graph_.vertex_count / group_.blocks() / threads_per_block() * 2;
  }

  // Returns whether this thread found any, and offers the least degree of the others.
  __device__ bool find_due(Degree level) {
    bool finds = false;
    unsigned least_left = ~0U;
    remaining_.visit(level, [&](Vertex v, Degree degree) {
      if (degree > level) {
        least_left = min(least_left, static_cast<unsigned>(degree));
      } else if (degree > removed) {
        cascade_.add_due(v);
        finds = true;
      }
    });
    if (least_left != ~0U) BlockGroup::offer(least_left);
    return finds;
  }

  // Finds the vertices that are sure to follow the due ones: a vertex one above the level goes as
  // soon as any neighbour does, so a connected set of them goes together.
  __device__ BlockGroup::Round find_chains(Degree level) {
    constexpr Vertex longest_list = 64;  // one thread reads it; a hub's is left to the cascade
    constexpr Vertex doomed = 0;         // the set that goes; vertex v is v + 1
    const UnionFind chains(own_part(arrays_.parents, graph_.vertex_count + std::size_t{1}));
    if (group_.block() == 0 && thread_in_block() == 0) chains.make_set(doomed);
    remaining_.visit(level, [&](Vertex v, Degree degree) {
      if (degree == level + 1) chains.make_set(v + 1);
    });
    group_.meet();
    remaining_.for_each([&](Vertex v, Degree degree) {
      if (degree != level + 1 || graph_.degree(v) > longest_list) return;
      for (const Vertex other : graph_.neighbours(v)) {
        const Degree others = degrees_[other];
        if (others <= removed || others > level + 1) continue;
        const bool is_due = others <= level;
        if (is_due || other < v) chains.unite(v + 1, is_due ? doomed : other + 1);
      }
    });
    group_.meet();
    remaining_.for_each([&](Vertex v, Degree degree) {
      if (degree == level + 1 && chains.find(v + 1) == doomed) cascade_.add_due(v);
    });
    return group_.meet();
  }

  const Arrays& arrays_;
  const Csr& graph_;
  BlockGroup group_;
  Degree* degrees_;
  Remaining remaining_;
  Cascade cascade_;
};

__global__ void __launch_bounds__(1024, 1) peel(const __grid_constant__ Arrays arrays) {
  Peeling(arrays).run();
}

// Where degrees are alike there are few levels to divide, and one cascade may cross the whole graph
// on a wide front. Otherwise, groups divide the wait for levels and multiply the work on arcs.
Plan plan_for(const Graph& graph) {
  if (!is_skewed(graph)) return {.group_count = 1, .steps_per_round = 16};
  constexpr double wait_in_arcs = 2e8;
  const double work = 2 * static_cast<double>(graph.edge_count()) + 4.0 * graph.vertex_count();
  const double groups = std::clamp(std::sqrt(wait_in_arcs / work), 1.0, 16.0);
  return {.group_count = static_cast<unsigned>(groups), .steps_per_round = 256};
}

// Trials run one at a time, so they can share their memory.
struct Prepared {
  Arrays arrays;
  DeviceArray<std::byte> bytes;

  Prepared(const Csr& graph, const Graph& on_host)
      : arrays{.graph = graph, .plan = plan_for(on_host)} {
    const std::size_t groups = arrays.plan.group_count;
    const std::size_t vertices = groups * graph.vertex_count;
    bytes = allocate_together([&](Arena& arena) {
      arrays.groups = arena.take<BlockGroup::Memory>(groups);
      arrays.degrees = arena.take<Degree>(vertices);
      arrays.lists = arena.take<Vertex>(vertices);
      arrays.parents = arena.take<Vertex>(vertices + groups);
      arrays.shared_lists =
          arena.take<BlockQueue::Arcs>(groups * Cascade::most_shared_lists(graph));
    });
  }
};

class Peel {
 public:
  Peel(Problem& problem, Run& run)
      : prepared_(run.shared<Prepared>(upload_graph(run, problem.graph), problem.graph)) {}

  void operator()(Problem& problem, Run& run) const {
    Arrays arrays = prepared_.arrays;
    arrays.cores = run.data(problem.cores);
    run.launch({.cooperative = true}, peel, arrays);
  }

 private:
  const Prepared& prepared_;
};

}  // namespace

void add_peel(Kernel<Problem>& kernel) {
  kernel.gpu<Peel>(
      "peel",
      {.help = "peels by levels, all in one cooperative launch", .async = true, .block = {8, 64}});
}

}  // namespace ksweep::graph::kcore
