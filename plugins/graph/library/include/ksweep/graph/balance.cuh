// Load balancing: ways to deal uneven work to a grid of any shape. Each takes the work as a lambda,
// as moderngpu's transforms do.
#pragma once

#include <cstdint>

#include "ksweep/graph/csr.hpp"
#include "ksweep/graph/team.cuh"

namespace ksweep::graph {

// Calls visit(source, arc) in every lane of one team for each arc. Teams get equally many arcs,
// whatever the degrees. With Team(1), a thread takes an arc, and a warp consecutive ones.
template <class Visit>
__device__ void for_each_arc(const Team& team, const Csr& graph, Visit visit) {
  // One search of all the offsets serves a tile of arcs; within it, the searches are short.
  const EdgeIndex rounds = graph.arc_count / (team.count_in_grid() * 4) + 1;
  const EdgeIndex tile = team.count_in_block() * (rounds < 16 ? rounds : 16);
  for (EdgeIndex begin = block_in_grid() * tile; begin < graph.arc_count;
       begin += blocks_per_grid() * tile) {
    const EdgeIndex end = begin + tile < graph.arc_count ? begin + tile : graph.arc_count;
    Vertex source = graph.source(begin);
    const Vertex last = graph.source(end - 1, source, graph.vertex_count - 1);
    for (const unsigned i : team.block_tasks(static_cast<unsigned>(end - begin))) {
      const EdgeIndex arc = begin + i;
      if (arc >= graph.offsets[source + 1]) source = graph.source(arc, source, last);
      visit(source, arc);
    }
  }
}

// Calls visit(task) in every lane of one team for each of `count` tasks; a team claims the next one
// when it is free. `*claimed` must be zero at the launch. Put the long tasks first.
template <class Visit>
__device__ void for_each_claimed(const Team& team, std::uint64_t count, std::uint64_t* claimed,
                                 Visit visit) {
  if (team.is_spare()) return;
  for (std::uint64_t task = team.index_in_grid(); task < count;) {
    visit(task);
    if (team.is_leader()) task = team.count_in_grid() + atomic_add(claimed, 1);
    task = team.broadcast(task);
  }
}

// The same with a whole block to a task. A barrier separates one visit from the next. If `claimed`
// is null the blocks take the tasks in turn, which is faster when they are short and alike.
template <class Visit>
__device__ void for_each_claimed_by_block(std::uint64_t count, std::uint64_t* claimed,
                                          Visit visit) {
  __shared__ std::uint64_t next[2];  // two, so that no thread's read races with the next claim
  unsigned turn = 0;
  for (std::uint64_t task = block_in_grid(); task < count; turn ^= 1) {
    // Claiming before the visit hides the atomic's latency.
    const bool claims = claimed != nullptr && thread_in_block() == 0;
    const std::uint64_t claim = claims ? atomic_add(claimed, 1) : task;
    visit(task);
    if (thread_in_block() == 0) next[turn] = blocks_per_grid() + claim;
    __syncthreads();
    task = next[turn];
  }
}

}  // namespace ksweep::graph
