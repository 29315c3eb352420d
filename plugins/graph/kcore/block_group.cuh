// The blocks of a cooperative launch, split into groups that each have a barrier of their own.
// One word counts a round's arrivals, votes and reserved places, so waiting also reads the others.
#pragma once

#include <cooperative_groups.h>

#include <cstdint>
#include <ksweep/graph/team.cuh>

namespace ksweep::graph::kcore {

class BlockGroup {
  using Word = unsigned long long;

 public:
  // Rounds use the two of each in turn. They only grow, so none has to be cleared.
  struct alignas(128) Memory {
    Word counts[2], least[2];
  };

  // The places that were reserved in a round, and whether any thread voted in it.
  struct Round {
    unsigned begin, end;
    bool has_votes;
  };

  // Every thread of the grid must make one, and call start() before any of the functions after it.
  __device__ BlockGroup(Memory* memory, unsigned most_groups)
      : count_(min(most_groups, static_cast<unsigned>(blocks_per_grid()))),
        index_(static_cast<unsigned>(block_in_grid()) % count_),
        memory_(memory + index_) {}

  __device__ unsigned count() const { return count_; }
  __device__ unsigned index() const { return index_; }
  __device__ unsigned block() const { return static_cast<unsigned>(block_in_grid()) / count_; }
  __device__ unsigned blocks() const {
    return (static_cast<unsigned>(blocks_per_grid()) - index_ - 1) / count_ + 1;
  }

  // A barrier for the whole grid.
  __device__ void start() const {
    if (thread_in_block() == 0) {
      state() = {.blocks = blocks(), .least = ~0U};
      if (block() == 0) *memory_ = {};
    }
    cooperative_groups::this_grid().sync();
  }

  // The first of `count` places, which no other call is given.
  __device__ unsigned reserve(unsigned count) const {
    const unsigned turn = state().round % 2;
    const Word before = atomicAdd(&memory_->counts[turn], Word{count} << 32);
    return state().end + static_cast<unsigned>((before - state().counts[turn]) >> 32);
  }

  __device__ static void offer(unsigned value) { atomicMin(&state().least, value); }
  // The least that was offered in the last round, if that had no votes.
  __device__ unsigned least() const {
    return ~static_cast<unsigned>(memory_->least[(state().round - 1) % 2]);
  }

  // Ends a round. Every thread of the group must call it, and all its blocks are resident.
  __device__ Round meet(bool vote = false) const {
    State& own = state();
    const bool votes = __syncthreads_or(vote) != 0;
    if (thread_in_block() == 0) {
      const unsigned turn = own.round++ % 2;
      if (!votes) atomicMax(&memory_->least[turn], Word{own.round} << 32 | ~own.least);
      own.least = ~0U;
      add_after_writes(&memory_->counts[turn], votes ? one_vote + 1 : 1);
      Word added = 0;
      while (added % one_vote != own.blocks) {
        added = read_before_reads(&memory_->counts[turn]) - own.counts[turn];
      }
      own.counts[turn] += added;
      own.begin = own.end;
      own.end += static_cast<unsigned>(added >> 32);
      own.has_votes = static_cast<unsigned>(added) >= one_vote;
    }
    __syncthreads();
    return {own.begin, own.end, own.has_votes};
  }

 private:
  static constexpr Word one_vote = 1 << 16;

  struct State {
    Word counts[2];
    unsigned blocks, round, begin, end, least;
    bool has_votes;
  };

  __device__ static State& state() {
    __shared__ State in_block;
    return in_block;
  }

  __device__ static void add_after_writes(const Word* word, Word amount) {
    asm volatile("red.release.gpu.add.u64 [%0], %1;" ::"l"(word), "l"(amount) : "memory");
  }
  __device__ static Word read_before_reads(const Word* word) {
    Word value = 0;
    asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
  }

  unsigned count_, index_;
  Memory* memory_;
};

}  // namespace ksweep::graph::kcore
