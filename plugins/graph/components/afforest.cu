// Afforest (see sampling.hpp) in one cooperative launch.
//
// A thread takes a vertex. The long lists outside the giant set are cut into pieces: the x lanes of
// a team share a piece, and other teams take other pieces.
#include <ksweep/graph/device_graph.hpp>
#include <ksweep/graph/frontier.cuh>

#include "components.hpp"
#include "sampling.hpp"

namespace ksweep::graph::components {
namespace {

// The kernel mostly waits for memory, so more threads are worth more than registers.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
[[maybe_unused]] constexpr int largest_blocks_at_once = 2;
#else
[[maybe_unused]] constexpr int largest_blocks_at_once = 1;
#endif

// This thread's share of them. The grid is resident, so 32 bits hold its size.
__device__ Stride<Vertex> vertices(Vertex begin, Vertex end) {
  return {begin + static_cast<Vertex>(thread_in_grid()), static_cast<Vertex>(threads_per_grid()),
          end};
}

__device__ void unite_samples(Vertex begin, Vertex end, CachedUnionFind sets,
                              const Vertex* samples) {
  for (const Vertex v : vertices(begin, end)) {
    if (samples[v] != v) sets.unite<true>(v, samples[v]);
  }
  cooperative_groups::this_grid().sync();
}

__device__ Vertex elect_giant(const Team& voters, const Csr& graph, CachedUnionFind sets) {
  const Vertex choice = sets.find(voter(graph, voters.lane(), voters.size()));
  unsigned votes = 0;
  for (unsigned lane = 0; lane < voters.size(); ++lane) {
    votes += voters.broadcast(choice, lane) == choice ? 1 : 0;
  }
  return voters.broadcast(choice, voters.largest(votes * 32 + voters.lane()) % 32);
}

// Until the end, `labels` holds each vertex's second sampled neighbour.
__global__ void __launch_bounds__(1024, largest_blocks_at_once)
    afforest(Csr graph, FrontierQueue::View queue, Vertex* parents, Vertex* elected,
             Vertex* labels) {
  const CachedUnionFind sets(parents);
  const Vertex count = graph.vertex_count;
  for (const Vertex v : vertices(0, count)) labels[v] = start_set(graph, sets, v);
  Frontier long_lists(graph, queue);  // waits for the grid

  for (const Vertex v : vertices(0, count)) sets.jump_to_root(v);
  cooperative_groups::this_grid().sync();
  // While the giant forms, its root keeps changing, and all threads fight to swap the same word.
  // So a few vertices go first; being the least, they settle the root for the others.
  unite_samples(0, count / 16, sets, labels);
  unite_samples(count / 16, count, sets, labels);

  if (const Team voters(most_voters); voters.index_in_grid() == 0 && !voters.is_spare()) {
    const Vertex giant = elect_giant(voters, graph, sets);
    if (voters.is_leader()) *elected = giant;
  }
  cooperative_groups::this_grid().sync();

  const Vertex giant = *elected;
  // A small graph leaves threads to spare for even the shortest lists.
  const Vertex longest_for_one_thread = count <= 2 * threads_per_grid() ? 0 : 8;
  for (const Vertex v : vertices(0, count)) {
    if (!needs_whole_list(graph, sets, v, giant)) continue;
    if (graph.degree(v) > longest_for_one_thread) {
      long_lists.push(v);
    } else {
      for (const Vertex other : graph.neighbours(v)) sets.unite<true>(v, other);
    }
  }
  long_lists.spread([=](Vertex v, Vertex other) {
    sets.unite<true>(v, other);
    return false;
  });

  for (const Vertex v : vertices(0, count)) labels[v] = sets.find(v);
}

// Trials run one at a time, so they can share their memory.
struct Memory {
  FrontierQueue queue;
  DeviceArray<Vertex> parents, elected;

  explicit Memory(const Csr& graph) : queue(graph), parents(graph.vertex_count), elected(1) {}
};

class Afforest {
 public:
  Afforest(Problem& problem, Run& run)
      : graph_(upload_graph(run, problem.graph)), memory_(run.shared<Memory>(graph_)) {}

  void operator()(Problem& problem, Run& run) const {
    run.launch({.cooperative = true}, afforest, graph_, memory_.queue.view(), memory_.parents,
               memory_.elected, problem.labels);
  }

 private:
  Csr graph_;
  const Memory& memory_;
};

}  // namespace

void add_afforest(Kernel<Problem>& kernel) {
  kernel.gpu<Afforest>("afforest", {.help = "union-find that skips the giant component's lists",
                                    .async = true,
                                    .block = {32, 32}});
}

}  // namespace ksweep::graph::components
