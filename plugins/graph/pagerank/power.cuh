// The power iteration as one cooperative launch, so that a step costs two barriers and no trip to
// the host. A variant brings the adding up of shares along the arcs.
#pragma once

#include <cooperative_groups.h>

#include <ksweep/graph/arena.hpp>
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
      : bytes_(allocate_together([&](Arena& arena) {
          even_ = arena.take<double>(count);
          odd_ = arena.take<double>(count);
          shares_ = arena.take<double>(count);
          totals_ = arena.take<Totals>(2);
          counts_ = arena.take<std::uint64_t>(2);
        })) {}

  // For a variant's own use. It is 0 when a run starts.
  std::uint64_t* spare_count() const { return counts_ + 1; }

  // For a run, since it also enqueues the clearing of the counts.
  template <class Share>
  Iteration<Share> start(const Rule& rule, const Problem& problem, Run& run) const {
    check_cuda(cudaMemsetAsync(counts_, 0, 2 * sizeof *counts_, run.stream()));
    return {rule,
            even_,
            odd_,
            reinterpret_cast<Share*>(shares_),
            totals_,
            counts_,
            run.data(problem.ranks),
            run.data(problem.previous),
            run.data(problem.iterations)};
  }

 private:
  double *even_ = nullptr, *odd_ = nullptr, *shares_ = nullptr;
  Totals* totals_ = nullptr;
  std::uint64_t* counts_ = nullptr;
  DeviceArray<std::byte> bytes_;
};

// The sum over the block, in thread 0. A step of a small graph waits for this, so unlike block_sum
// it takes both totals at once, and adds up the warps' sums in parallel.
__device__ inline Totals sum_in_block(Totals own) {
  if (threads_per_block() % 32 != 0) return {block_sum(own.change), block_sum(own.rank_of_sinks)};
  __shared__ Totals of_warps[32];
  const auto sum_in_warp = [&] {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
      own.change += __shfl_down_sync(~0U, own.change, distance);
      own.rank_of_sinks += __shfl_down_sync(~0U, own.rank_of_sinks, distance);
    }
  };
  const unsigned thread = thread_in_block();
  if (__any_sync(~0U, own.change != 0 || own.rank_of_sinks != 0) != 0) sum_in_warp();
  if (thread % 32 == 0) of_warps[thread / 32] = own;
  __syncthreads();
  if (thread >= 32) return {};
  own = thread < threads_per_block() / 32 ? of_warps[thread] : Totals{};
  sum_in_warp();
  return own;
}

// Overwrites the values, whose number is a power of two.
template <class Share, unsigned count>
__device__ Share sum_in_pairs(Share (&values)[count]) {
#pragma unroll
  for (unsigned half = count / 2; half > 0; half /= 2) {
#pragma unroll
    for (unsigned i = 0; i < half; ++i) values[i] += values[i + half];
  }
  return values[0];
}

// Returns the grid's totals, after a barrier.
template <class Share, class Arcs, class NewRank>
__device__ Totals set_ranks(const Iteration<Share>& state, const Arcs& arcs, std::uint32_t step,
                            NewRank new_rank) {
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
  own = sum_in_block(own);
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
//   begin()           called by the whole grid, a barrier before the first gather()
//   gather(shares)    called by the whole grid: adds up the shares that go to each vertex
//   gathered(v)       that sum, after a barrier
template <class Share, class Arcs>
__global__ void __launch_bounds__(1024)
    iterate(Iteration<Share> state, const __grid_constant__ Arcs arcs) {
  const Rule& rule = state.rule;
  std::uint32_t step = 0;
  arcs.begin();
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
