// The rounds of one cooperative launch. Each reads a bitmap of waiting vertices, marks those that
// wait for the next round, and ends with a barrier that gives every thread the grid's totals.
#pragma once

#include <cooperative_groups.h>

#include <cstdint>
#include <ksweep/sdk/cuda.hpp>

#include "ksweep/graph/arena.hpp"
#include "ksweep/graph/links.cuh"

namespace ksweep::graph {

KSWEEP_HOST_DEVICE inline Vertex bitmap_words(Vertex bits) { return (bits + 31) / 32; }
__device__ inline unsigned bitmap_bit(Vertex v) { return 1U << v % 32; }

// A function that is not inlined would otherwise allow for shared memory at each access.
__device__ inline void assume_global([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
}

// Shared memory for one step of a round at a time: a word for each thread.
struct BlockWords {
  unsigned words[BlockQueue::capacity];
  unsigned count;

  __device__ static BlockWords& of_block() {
    __shared__ BlockWords in_block;
    return in_block;
  }
};

class RoundMemory {
 public:
  // A list too long for a block's queue is cut into slices, which all blocks share.
  static constexpr Vertex slice_length = 512;

  struct alignas(32) Totals {
    unsigned long long least, waiting, done;
    unsigned passed_over, slice_count;
  };
  // Three bitmaps and totals take turns: one is read, one is filled and one is cleared.
  struct View {
    unsigned* bitmaps;
    Totals* totals;
    BlockQueue::Arcs* slices;
    Link* links;      // or null
    unsigned* spare;  // for the caller
    Vertex word_count;
  };

  // Only lists longer than `longest_unsliced` may be cut into slices.
  explicit RoundMemory(const Csr& graph, Vertex longest_unsliced = BlockQueue::longest_list,
                       std::size_t spare_words = 0) {
    const Vertex words = bitmap_words(graph.vertex_count);
    const std::size_t slices = graph.arc_count / slice_length + graph.arc_count / longest_unsliced;
    const std::size_t links = Links::count_for(graph);
    bytes_ = allocate_together([&](Arena& arena) {
      view_ = {arena.take<unsigned>(3 * std::size_t{words}),
               arena.take<Totals>(3),
               arena.take<BlockQueue::Arcs>(slices),
               arena.take<Link>(links),
               arena.take<unsigned>(spare_words),
               words};
    });
  }
  const View& view() const { return view_; }

 private:
  DeviceArray<std::byte> bytes_;
  View view_{};
};

// Label is an unsigned integer, such as a depth or a distance.
template <class Label>
class Rounds {
 public:
  static constexpr Label no_label = ~Label{0};

  // One thread's part of a round's totals. The amounts of work only steer, and may wrap round.
  struct Tally {
    Label least = no_label;  // of the vertices that it left waiting
    unsigned waiting = 0, done = 0, passed_over = 0;

    __device__ void leave_waiting(unsigned* bitmap, Vertex v, Label label, Vertex degree) {
      atomicOr(&bitmap[v / 32], bitmap_bit(v));
      least = min(least, label);
      waiting += degree;
    }
    __device__ void add(const Tally& other) {
      least = min(least, other.least);
      waiting += other.waiting;
      done += other.done;
      passed_over += other.passed_over;
    }
  };
  struct Totals {
    Label least;
    std::uint64_t waiting, done;
    unsigned passed_over, slice_count;

    __device__ bool is_final() const { return least == no_label; }
  };

  // Every thread of the grid must make one, and waits for the others. It refers to `memory`.
  __device__ Rounds(const RoundMemory::View& memory, Vertex first_waiting) : memory_(memory) {
#pragma unroll 1
    for (const std::size_t word : grid_stride(word_count())) {
      waiting()[word] = word == first_waiting / 32 ? bitmap_bit(first_waiting) : 0;
      next()[word] = 0;
    }
    if (thread_in_grid() == 0) totals(1) = {no_label};
    if (thread_in_block() == 0) block_tally() = {no_label};
    cooperative_groups::this_grid().sync();
  }

  __device__ Vertex word_count() const { return memory_.word_count; }
  __device__ unsigned* waiting() const { return bitmap(0); }
  __device__ unsigned* next() const { return bitmap(1); }
  __device__ const BlockQueue::Arcs* slices() const { return memory_.slices; }

  __device__ void add_slices(const BlockQueue::Arcs& list) const {
    constexpr Vertex length = RoundMemory::slice_length;
    BlockQueue::Arcs* slice =
        memory_.slices + atomicAdd(&totals(1).slice_count, (list.length - 1) / length + 1);
#pragma unroll 1
    for (Vertex done = 0; done < list.length; done += length) {
      *slice++ = {list.first + done, list.source, min(list.length - done, length)};
    }
  }

  // Every thread of the grid calls begin(), then meet() at least once, then end().

  __device__ void begin() const {
#pragma unroll 1
    for (const std::size_t word : grid_stride(word_count())) bitmap(2)[word] = 0;
    if (thread_in_grid() == 0) totals(2) = {no_label};
  }

  // Only slice_count is settled if the round goes on.
  __device__ Totals meet(const Tally& own) const {
    add_to_block(own);
    __syncthreads();
    RoundMemory::Totals& total = totals(1);
    if (thread_in_block() == 0) {
      const BlockTally block = block_tally();
      block_tally() = {no_label};
      if (block.least != no_label) atomicMin(&total.least, block.least);
      if (block.waiting != 0) atomicAdd(&total.waiting, block.waiting);
      if (block.done != 0) atomicAdd(&total.done, block.done);
      if (block.passed_over != 0) atomicAdd(&total.passed_over, block.passed_over);
    }
    cooperative_groups::this_grid().sync();
    return {static_cast<Label>(total.least), total.waiting, total.done, total.passed_over,
            total.slice_count};
  }

  __device__ void end() { turn_ = (turn_ + 1) % 3; }

 private:
  // Shared memory allows no default values.
  struct BlockTally {
    Label least;
    unsigned waiting, done, passed_over;
  };

  __device__ static BlockTally& block_tally() {
    __shared__ BlockTally in_block;
    return in_block;
  }

  __device__ static unsigned sum(const Team& warp, unsigned value) {
#if __CUDA_ARCH__ >= 800
    if (warp.size() == 32) return __reduce_add_sync(~0U, value);
#endif
    return warp.sum(value);
  }

  __device__ static void add_to_block(Tally own) {
    const Team warp(32);
    if (!warp.is_spare()) {
      if (!warp.any(own.least != no_label || (own.waiting | own.done) != 0)) return;
      own = {~warp.largest(~own.least), sum(warp, own.waiting), sum(warp, own.done),
             sum(warp, own.passed_over)};
      if (!warp.is_leader()) return;
    }
    atomicMin(&block_tally().least, own.least);
    atomicAdd(&block_tally().waiting, own.waiting);
    atomicAdd(&block_tally().done, own.done);
    atomicAdd(&block_tally().passed_over, own.passed_over);
  }

  __device__ unsigned* bitmap(unsigned ahead) const {
    return memory_.bitmaps + (turn_ + ahead) % 3 * word_count();
  }
  __device__ RoundMemory::Totals& totals(unsigned ahead) const {
    return memory_.totals[(turn_ + ahead) % 3];
  }

  const RoundMemory::View& memory_;
  unsigned turn_ = 0;
};

}  // namespace ksweep::graph
