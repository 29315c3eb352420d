// One bottom-up level on the GPU. A warp owns some words of the bitmaps, so it needs no global
// atomics. It tries all their vertices' leads first, and then deals its lanes those that are left.
// What remains of long lists is cut into slices for the whole grid, since in a web crawl the hubs
// have neighbouring numbers and would all fall to one warp.
#pragma once

#include <ksweep/graph/rounds.cuh>

#include "direction.hpp"

namespace ksweep::graph::bfs {

struct Pull {
  using Tally = Rounds<Vertex>::Tally;

  static constexpr Vertex longest_for_lane = 32;

  Rounds<Vertex> rounds;
  Csr in_arcs;
  const Vertex* leads;  // if null, a list's first vertex leads
  const unsigned* frontier;
  unsigned* next;
  unsigned* unseen;  // loses the vertices that are found, and those that no arc leads to
  Visit* visits;
  Vertex depth;  // of those that are found
  bool fills;    // whether the others are written too, as not reached

  // In the result, `done` counts the vertices found and `waiting` those still unseen.
  __device__ Tally run() const {
    Tally tally;
    if (threads_per_block() < 32) {
      pull_by_thread(tally);
    } else {
      const Team warp(32);
      const Vertex words = bitmap_words(in_arcs.vertex_count);
      const Vertex span = min((words - 1) / static_cast<Vertex>(warp.count_in_grid()) + 1, 32U);
      for (const Vertex task : warp.grid_tasks((words - 1) / span + 1)) {
        pull_by_warp(task * span, min(span, words - task * span), tally);
      }
    }
    if (tally.done > 0) tally.least = depth;
    return tally;
  }

  // After a barrier, for the slices that run() has left.
  __device__ Tally finish(unsigned slice_count) const {
    Tally tally;
    const Team warp(32);
    for (const unsigned i : warp.grid_tasks(slice_count)) {
      const BlockQueue::Arcs slice = rounds.slices()[i];
      const VertexList list{in_arcs.targets + slice.first, slice.length};
      Vertex parent = none;
      for (Vertex first = lane(); first < list.size; first += 4 * 32) {
        parent = min(parent, try_four(list, first, 32));
      }
      const unsigned finders = __ballot_sync(all_lanes, parent != none);
      if (static_cast<int>(lane()) != __ffs(static_cast<int>(finders)) - 1) continue;
      const Vertex v = slice.source;
      if ((atomicAnd(&unseen[v / 32], ~bitmap_bit(v)) & bitmap_bit(v)) == 0) continue;
      visits[v] = {parent, depth};
      atomicOr(&next[v / 32], bitmap_bit(v));
      tally.least = depth;
      ++tally.done;
    }
    return tally;
  }

 private:
  static constexpr unsigned all_lanes = ~0U;

  // A lane's word of vertices after their leads were tried.
  struct Word {
    unsigned found = 0, undecided = 0, unreachable = 0;
  };

  __device__ static unsigned lane() { return thread_in_block() % 32; }
  __device__ bool is_in_frontier(Vertex v) const { return (frontier[v / 32] & bitmap_bit(v)) != 0; }

  __device__ void pull_by_warp(Vertex first_word, Vertex word_count, Tally& tally) const {
    const unsigned wanted = lane() < word_count ? unseen[first_word + lane()] : 0;
    Word word = try_leads(first_word * 32, wanted);
    word.found |= try_lists(first_word * 32, word.undecided);
    if (wanted == 0) return;
    const unsigned left = wanted & ~word.found & ~word.unreachable;
    unseen[first_word + lane()] = left;
    next[first_word + lane()] = word.found;
    tally.done += __popc(word.found);
    tally.waiting += __popc(left);
  }

  // The warp goes through its lanes' words, a few at a time, with a lane for each vertex.
  __device__ Word try_leads(Vertex first, unsigned wanted) const {
    constexpr unsigned at_once = 8;
    const unsigned busy_lanes = __ballot_sync(all_lanes, wanted != 0);
    Word own;
    for (unsigned start = 0; start < 32; start += at_once) {
      if ((busy_lanes >> start) % (1U << at_once) == 0) continue;
      const Vertex v = first + start * 32 + lane();
      bool looks[at_once];
      Vertex lead[at_once];
      unsigned bits[at_once];
#pragma unroll
      for (unsigned i = 0; i < at_once; ++i) {
        looks[i] = (__shfl_sync(all_lanes, wanted, start + i) >> lane() & 1) != 0;
      }
      read_leads(v, looks, lead);
#pragma unroll
      for (unsigned i = 0; i < at_once; ++i) {
        bits[i] = lead[i] != none ? frontier[(lead[i] & ~has_others) / 32] : 0;
      }
#pragma unroll
      for (unsigned i = 0; i < at_once; ++i) {
        const bool is_found = (bits[i] & bitmap_bit(lead[i])) != 0;
        if (is_found || (fills && looks[i])) {
          visits[v + i * 32] = is_found ? Visit{lead[i] & ~has_others, depth} : Visit{none, none};
        }
        const unsigned found = __ballot_sync(all_lanes, is_found);
        const unsigned marked = __ballot_sync(all_lanes, lead[i] >= has_others);
        const unsigned unreachable = __ballot_sync(all_lanes, lead[i] == none);
        if (lane() == start + i) own = {found, marked & ~found & ~unreachable, unreachable};
      }
    }
    return own;
  }

  // Those of the vertices v, v + 32, and so on.
  template <unsigned count>
  __device__ void read_leads(Vertex v, const bool (&looks)[count], Vertex (&lead)[count]) const {
    if (leads != nullptr) {
#pragma unroll
      for (unsigned i = 0; i < count; ++i) lead[i] = looks[i] ? __ldg(leads + v + i * 32) : none;
      return;
    }
    EdgeIndex firsts[count];
    Vertex ends[count];  // the low half gives the length
#pragma unroll
    for (unsigned i = 0; i < count; ++i) {
      firsts[i] = looks[i] ? __ldg(in_arcs.offsets + v + i * 32) : 0;
      ends[i] = looks[i] ? static_cast<Vertex>(__ldg(in_arcs.offsets + v + i * 32 + 1)) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < count; ++i) {
      const Vertex length = ends[i] - static_cast<Vertex>(firsts[i]);
      lead[i] = length > 0 ? __ldg(in_arcs.targets + firsts[i]) : none;
      lead[i] |= length > 1 ? has_others : 0;
    }
  }

  // Returns those of the lane's undecided vertices that were found.
  __device__ unsigned try_lists(Vertex first, unsigned undecided) const {
    unsigned* found = BlockWords::of_block().words + (thread_in_block() - lane());
    found[lane()] = 0;
    __syncwarp();
    const unsigned before = count_before(__popc(undecided));
    const unsigned total = __shfl_sync(all_lanes, before + __popc(undecided), 31);
    for (unsigned dealt = 0; dealt < total; dealt += 32) {
      const unsigned place = place_of(min(dealt + lane(), total - 1), undecided, before);
      const Vertex parent = dealt + lane() < total ? find_parent(first + place) : none;
      if (parent == none) continue;
      visits[first + place] = {parent, depth};
      atomicOr(&found[place / 32], bitmap_bit(place));
    }
    __syncwarp();
    return found[lane()];
  }

  // The sum of `count` over the lanes before this one.
  __device__ static unsigned count_before(unsigned count) {
    unsigned sum = count;
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      const unsigned earlier = __shfl_up_sync(all_lanes, sum, distance);
      if (lane() >= distance) sum += earlier;
    }
    return sum - count;
  }

  // Where the set bit of this rank is, among the 1,024 bits of the warp's words.
  __device__ static unsigned place_of(unsigned rank, unsigned word, unsigned before) {
    unsigned owner = 0;
    for (unsigned step = 16; step > 0; step /= 2) {
      if (__shfl_sync(all_lanes, before, owner + step) <= rank) owner += step;
    }
    rank -= __shfl_sync(all_lanes, before, owner);
    word = __shfl_sync(all_lanes, word, owner);
    unsigned bit = 0;
    for (unsigned step = 16; step > 0; step /= 2) {
      if (static_cast<unsigned>(__popc(word & ((1U << (bit + step)) - 1))) <= rank) bit += step;
    }
    return owner * 32 + bit;
  }

  __device__ Vertex find_parent(Vertex v) const {
    const VertexList list = in_arcs.neighbours(v);
    Vertex parent = none;
    for (Vertex i = 0; i < min(list.size, longest_for_lane) && parent == none; i += 4) {
      parent = try_four(list, i, 1);
    }
    if (parent == none && list.size > longest_for_lane) {
      rounds.add_slices({in_arcs.offsets[v] + longest_for_lane, v, list.size - longest_for_lane});
    }
    return parent;
  }

  __device__ Vertex try_four(VertexList list, Vertex first, Vertex step) const {
    Vertex others[4];
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      others[i] = __ldg(list.data + min(first + i * step, list.size - 1));
    }
    Vertex parent = none;
#pragma unroll
    for (const Vertex other : others) parent = is_in_frontier(other) ? other : parent;
    return parent;
  }

  // For blocks too small to hold a warp.
  __device__ void pull_by_thread(Tally& tally) const {
    for (const Vertex v : grid_stride(in_arcs.vertex_count)) {
      if ((unseen[v / 32] & bitmap_bit(v)) == 0) continue;
      const VertexList list = in_arcs.neighbours(v);
      Vertex parent = none;
      for (Vertex i = 0; i < list.size && parent == none; i += 4) parent = try_four(list, i, 1);
      visits[v] = {parent, parent != none ? depth : none};
      if (parent != none) atomicOr(&next[v / 32], bitmap_bit(v));
      if (parent != none || list.size == 0) atomicAnd(&unseen[v / 32], ~bitmap_bit(v));
      tally.done += parent != none ? 1 : 0;
      tally.waiting += parent == none && list.size > 0 ? 1 : 0;
    }
  }
};

// Not inlined, so that it has the registers to itself.
__device__ __noinline__ inline Pull::Tally pull_level(Pull pull) {
  assume_global(pull.frontier);
  assume_global(pull.next);
  assume_global(pull.unseen);
  assume_global(pull.visits);
  return pull.run();
}

}  // namespace ksweep::graph::bfs
