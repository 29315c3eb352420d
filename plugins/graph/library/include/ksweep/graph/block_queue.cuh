// Lists of arcs that wait in a block's shared memory, and are dealt to its teams in equal pieces.
// One atomic gives a list both its place and the number of its first piece, so the entries are
// sorted by that number without a prefix sum, and a team finds a piece by binary search.
#pragma once

#include "ksweep/graph/csr.hpp"
#include "ksweep/graph/team.cuh"

namespace ksweep::graph {

class BlockQueue {
  static constexpr unsigned piece_bits = 21;

 public:
  static constexpr unsigned capacity = 1024;
  static constexpr Vertex longest_list = (1U << (32 - piece_bits)) - 1;
  // A piece has this many arcs for each lane of a team.
  static constexpr unsigned arcs_per_lane = 4;

  // Consecutive arcs out of one vertex.
  struct alignas(16) Arcs {
    EdgeIndex first;
    Vertex source, length;
  };

  struct alignas(16) Entry {
    EdgeIndex first_arc;
    Vertex source;
    unsigned first_piece : piece_bits, length : 32 - piece_bits;
  };

  // The lists that were pushed between two calls of close().
  struct Step {
    const Entry* entries;
    unsigned list_count, piece_count;

    __device__ Arcs piece(unsigned index) const {
      unsigned low = list_count == piece_count ? index : 0;
      for (unsigned end = min(list_count, index + 1); low + 1 < end;) {
        const unsigned middle = (low + end) / 2;
        if (entries[middle].first_piece <= index) {
          low = middle;
        } else {
          end = middle;
        }
      }
      const Entry entry = entries[low];
      const Vertex skipped = (index - entry.first_piece) * piece_length();
      return {entry.first_arc + skipped, entry.source, min(entry.length - skipped, piece_length())};
    }
  };

  // Every thread of the block makes one, and a barrier must follow. A block has only one queue.
  __device__ BlockQueue() {
    if (thread_in_block() == 0) storage().counts[0] = storage().counts[1] = {};
  }

  // Any thread may push from 1 to longest_list arcs. Returns false if the queue is full.
  __device__ bool push(const Arcs& arcs) const {
    Counts& counts = storage().counts[turn_ % 3];
    if (atomicAdd(&counts.attempts, 1) >= capacity) return false;
    const unsigned pieces = (arcs.length - 1) / piece_length() + 1;
    const unsigned before = atomicAdd(&counts.lists_and_pieces, 1U << piece_bits | pieces);
    storage().entries[turn_ % 2][before >> piece_bits] = {arcs.first, arcs.source,
                                                          before & piece_mask, arcs.length};
    return true;
  }

  // A barrier for the block. The result can be read until the next call.
  __device__ Step close() {
    __syncthreads();
    const unsigned total = storage().counts[turn_ % 3].lists_and_pieces;
    const Step step{storage().entries[turn_ % 2], total >> piece_bits, total & piece_mask};
    turn_ = (turn_ + 1) % 6;
    if (thread_in_block() == 0) storage().counts[(turn_ + 1) % 3] = {};
    return step;
  }

 private:
  static constexpr unsigned piece_mask = (1U << piece_bits) - 1;

  struct Counts {
    unsigned attempts, lists_and_pieces;
  };
  // Three counts take turns: one is read, one is filled and one is cleared.
  struct Storage {
    Entry entries[2][capacity];
    Counts counts[3];
  };

  __device__ static Storage& storage() {
    __shared__ Storage in_block;
    return in_block;
  }
  __device__ static unsigned piece_length() { return arcs_per_lane * Team().size(); }

  unsigned turn_ = 0;
};

}  // namespace ksweep::graph
