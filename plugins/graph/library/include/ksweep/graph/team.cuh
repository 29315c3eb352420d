// Teams give any block shape a meaning: the x lanes of a team share one task, and the block's other
// teams take other tasks.
//
// A team is consecutive threads of one warp. Its size is blockDim.x, rounded down to a power of two
// and to at most 32: 32x8 and 256 are 8 teams of 32, 8x8x4 is 32 teams of 8, and 7x3x2 is 10 teams
// of 4 with two spare threads. A spare thread is given no task, but does reach __syncthreads.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <ksweep/sdk/device.cuh>
#include <ksweep/sdk/launch.hpp>
#include <type_traits>

#include "ksweep/graph/solo.hpp"

namespace ksweep::graph {

inline unsigned team_size(Shape block) { return std::bit_floor(std::min(block.x, 32U)); }
inline unsigned teams_per_block(Shape block) {
  return static_cast<unsigned>(block.volume() / team_size(block));
}

// The indices first, first + step, ... below `limit`. A 32-bit Index halves the loop's cost.
template <class Index>
struct Stride {
  Index index, step, limit;

  __device__ Stride begin() const { return *this; }
  __device__ Index end() const { return limit; }
  __device__ Index operator*() const { return index; }
  __device__ void operator++() { index += step; }
  __device__ bool operator!=(Index end) const { return index < end; }
};

// This thread's share of `count` items, when the whole block shares them.
template <class Index>
__device__ Stride<Index> block_stride(Index count) {
  return {thread_in_block(), threads_per_block(), count};
}

class Team {
 public:
  __device__ Team() : Team(blockDim.x) {}
  // For a step that suits another size: Team(32) is a warp wherever the block holds one.
  __device__ explicit Team(unsigned wanted_size)
      : shift_(log2_of_size(wanted_size)),
        lane_(thread_in_block() & (size() - 1)),
        first_lane_(thread_in_block() % 32 - lane_),
        mask_((~0U >> (32 - size())) << first_lane_) {}

  __device__ unsigned size() const { return 1U << shift_; }
  __device__ unsigned lane() const { return lane_; }
  __device__ bool is_leader() const { return lane_ == 0; }
  __device__ bool is_spare() const { return index_in_block() >= count_in_block(); }

  __device__ unsigned index_in_block() const { return thread_in_block() >> shift_; }
  __device__ unsigned count_in_block() const { return threads_per_block() >> shift_; }
  __device__ std::size_t index_in_grid() const {
    return block_in_grid() * count_in_block() + index_in_block();
  }
  __device__ std::size_t count_in_grid() const { return blocks_per_grid() * count_in_block(); }

  // This lane's share of the team's `count` items.
  template <class Index>
  __device__ Stride<Index> share(Index count) const {
    return {lane_, size(), count};
  }
  // This team's share of the block's, or the grid's, `count` tasks.
  template <class Index>
  __device__ Stride<Index> block_tasks(Index count) const {
    return {is_spare() ? count : index_in_block(), count_in_block(), count};
  }
  __device__ Stride<std::size_t> grid_tasks(std::size_t count) const {
    return {is_spare() ? count : index_in_grid(), count_in_grid(), count};
  }

  // Every lane of the team must call each of the following, and gets the result.

  __device__ void sync() const { __syncwarp(mask_); }
  // Bit i is lane i's vote.
  __device__ unsigned ballot(bool vote) const {
    return (__ballot_sync(mask_, vote) & mask_) >> first_lane_;
  }
  __device__ bool any(bool vote) const { return __any_sync(mask_, vote) != 0; }
  // Not collective: how many lanes before this one have their bit in `votes`.
  __device__ unsigned rank(unsigned votes) const { return __popc(votes & ((1U << lane_) - 1)); }

  template <class T>
  __device__ T broadcast(T value, unsigned from_lane = 0) const {
    return __shfl_sync(mask_, value, static_cast<int>(first_lane_ + from_lane));
  }

  template <class T, class Combine>
  __device__ T reduce(T value, Combine combine) const {
    for (unsigned distance = size() / 2; distance > 0; distance /= 2) {
      value = combine(value, __shfl_xor_sync(mask_, value, static_cast<int>(distance)));
    }
    return value;
  }
  template <class T>
  __device__ T sum(T value) const {
    return reduce(value, [](T a, T b) { return a + b; });
  }
  template <class T>
  __device__ T largest(T value) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, unsigned>) {
      if (size() == 32) return __reduce_max_sync(~0U, value);
    }
#endif
    return reduce(value, [](T a, T b) { return a < b ? b : a; });
  }

 private:
  __device__ static unsigned log2_of_size(unsigned wanted) {
    return 31 - __clz(static_cast<int>(min(min(wanted, 32U), threads_per_block())));
  }

  unsigned shift_, lane_, first_lane_, mask_;
};

// Adds every thread's `value` to `*total`. The whole block must call it.
__device__ inline void add_to_total(std::uint64_t* total, std::uint64_t value) {
  value = block_sum(value);
  if (thread_in_block() == 0 && value != 0) atomic_add(total, value);
}

}  // namespace ksweep::graph
