// The power iteration as one cooperative launch, so that a step costs two barriers and no trip to
// the host. A variant brings the adding up of shares along the arcs.
#pragma once

#include <cooperative_groups.h>

#include <ksweep/graph/team.cuh>
#include <ksweep/sdk/run.hpp>

#include "pagerank.hpp"

namespace ksweep::graph::pagerank {

struct Totals {
  double change, rank_of_sinks;
};

// Step k writes ranks(k) and adds to totals[k % 2]; step 0 sets the first ranks.
template <class Share>
struct Iteration {
  Rule rule;
  double *even_ranks, *odd_ranks;
  Share* shares;
  Totals* totals;
  std::uint64_t* sink_count;
  double *final_ranks, *previous_ranks;
  std::uint32_t* iterations;

  __device__ double* ranks(std::uint32_t step) const {
    return step % 2 == 0 ? even_ranks : odd_ranks;
  }
};

// Trials run one at a time, so they can share their memory.
class IterationMemory {
 public:
  explicit IterationMemory(Vertex count)
      : even_(count), odd_(count), shares_(count), totals_(2), sink_count_(1) {}

  // For a run, since it also enqueues the clearing of the count.
  template <class Share>
  Iteration<Share> start(const Rule& rule, const Problem& problem, Run& run) const {
    run.zero(sink_count_);
    return {rule,
            even_.data(),
            odd_.data(),
            reinterpret_cast<Share*>(shares_.data()),
            totals_.data(),
            sink_count_.data(),
            run.data(problem.ranks),
            run.data(problem.previous),
            run.data(problem.iterations)};
  }

 private:
  DeviceArray<double> even_, odd_, shares_;
  DeviceArray<Totals> totals_;
  DeviceArray<std::uint64_t> sink_count_;
};

// Returns the grid's totals, after a barrier.
template <class Share, class Arcs, class NewRank>
__device__ Totals set_ranks(const Iteration<Share>& state, const Arcs& arcs, std::uint32_t step,
                            NewRank new_rank) {
  const bool has_sinks = *state.sink_count > 0;
  Totals own{};
  for (const Vertex v : grid_stride(state.rule.vertex_count)) {
    const Vertex degree = arcs.out_degree(v);
    const double old_rank = step > 0 ? state.ranks(step - 1)[v] : 0;
    const double rank = new_rank(v);
    own.change += fabs(rank - old_rank);
    state.ranks(step)[v] = rank;
    if (degree == 0) {
      own.rank_of_sinks += rank;
      if (step == 0) state.shares[v] = 0;  // never used, but copied with the hubs'
    } else {
      state.shares[v] = static_cast<Share>(rank / degree);
    }
  }
  own.change = block_sum(own.change);
  if (has_sinks) own.rank_of_sinks = block_sum(own.rank_of_sinks);
  Totals& all = state.totals[step % 2];
  if (thread_in_block() == 0) {
    if (own.change != 0) atomicAdd(&all.change, own.change);
    if (own.rank_of_sinks != 0) atomicAdd(&all.rank_of_sinks, own.rank_of_sinks);
    if (block_in_grid() == 0) state.totals[(step + 1) % 2] = {};
  }
  cooperative_groups::this_grid().sync();
  return all;
}

template <class Share, class Arcs>
__device__ Totals set_first_ranks(const Iteration<Share>& state, const Arcs& arcs) {
  Vertex own_sinks = 0;
  for (const Vertex v : grid_stride(state.rule.vertex_count)) own_sinks += arcs.out_degree(v) == 0;
  add_to_total(state.sink_count, own_sinks);
  if (thread_in_grid() == 0) state.totals[0] = {};
  cooperative_groups::this_grid().sync();
  const double sink = state.rule.first_rank(true, *state.sink_count);
  const double other = state.rule.first_rank(false, *state.sink_count);
  return set_ranks(state, arcs, 0,
                   [&](Vertex v) { return arcs.out_degree(v) == 0 ? sink : other; });
}

// Arcs may number the vertices in its own way. It has:
//   place(v)          its number for the graph's vertex v
//   out_degree(v)
//   gather(shares)    called by the whole grid: adds up the shares that go to each vertex
//   gathered(v)       that sum, after a barrier
template <class Share, class Arcs>
__global__ void __launch_bounds__(1024)
    iterate(Iteration<Share> state, const __grid_constant__ Arcs arcs) {
  const Rule& rule = state.rule;
  std::uint32_t step = 0;
  Totals totals = set_first_ranks(state, arcs);
  do {
    const double base = rule.base_rank(totals.rank_of_sinks);
    arcs.gather(state.shares);
    cooperative_groups::this_grid().sync();
    totals = set_ranks(state, arcs, ++step,
                       [&](Vertex v) { return base + rule.damping * arcs.gathered(v); });
  } while (!rule.stops(step, totals.change));

  for (const Vertex v : grid_stride(rule.vertex_count)) {
    const Vertex place = arcs.place(v);
    const double last = state.ranks(step)[place];
    state.previous_ranks[v] = state.ranks(step - 1)[place];
    state.final_ranks[v] = last;
  }
  if (thread_in_grid() == 0) *state.iterations = step;
}

}  // namespace ksweep::graph::pagerank
