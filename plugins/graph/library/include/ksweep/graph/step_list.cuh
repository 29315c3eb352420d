// Items in a block's shared memory: the block reads those of one step while it adds the next's.
#pragma once

#include "ksweep/graph/team.cuh"

namespace ksweep::graph {

template <class Item, unsigned capacity>
class StepList {
 public:
  // What was added between two calls of close().
  struct Step {
    const Item* items;
    unsigned count;
  };

  // Every thread of the block makes one, and a barrier must follow. A block has one at a time.
  __device__ StepList() {
    if (thread_in_block() == 0) storage().counts[0] = storage().counts[1] = 0;
  }

  // Any thread may call it. Returns false if the step is full.
  __device__ bool add(const Item& item) const {
    const unsigned place = (atomicInc(&storage().counts[half_], highest) - counted_) & highest;
    if (place < capacity) storage().items[half_][place] = item;
    return place < capacity;
  }

  // A barrier for the block. The result can be read until the next call.
  __device__ Step close() {
    __syncthreads();
    const unsigned count = storage().counts[half_];
    const Step step{storage().items[half_], min((count - counted_) & highest, capacity)};
    counted_ = counted_in_other_;
    counted_in_other_ = count;
    half_ ^= 1;
    return step;
  }

 private:
  // Counts wrap round after this. A plain addition would be gathered over the warp, which is
  // slower.
  static constexpr unsigned highest = ~0U >> 1;

  // The halves take turns. Their counts only grow, so none has to be cleared.
  struct Storage {
    Item items[2][capacity];
    unsigned counts[2];
  };

  __device__ static Storage& storage() {
    __shared__ Storage in_block;
    return in_block;
  }

  unsigned half_ = 0, counted_ = 0, counted_in_other_ = 0;
};

}  // namespace ksweep::graph
