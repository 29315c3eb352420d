// Sorts one list of distinct vertices in the registers of a few lanes, with Batcher's bitonic
// network. A whole warp must call these together.
#pragma once

#include <bit>

#include "ksweep/graph/csr.hpp"

namespace ksweep::graph::detail {

inline constexpr Vertex longest_run = 512;
// A warp's shared memory. A gap after every 32 words keeps the lanes in different banks.
using SortRoom = Vertex[longest_run + longest_run / 32];

template <unsigned count>
inline constexpr unsigned log2_of = std::countr_zero(count);

// Compares each key with the one whose index differs in the bits of `flip`; `top` is their highest.
template <unsigned each>
__device__ __forceinline__ void exchange(Vertex (&keys)[each], unsigned flip, unsigned top) {
  Vertex others[each];
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    others[i] = keys[i ^ flip % each];
    if (top >= each) others[i] = __shfl_xor_sync(~0U, others[i], static_cast<int>(flip / each));
  }
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    const bool is_lower = top >= each ? (threadIdx.x & top / each) == 0 : (i & top) == 0;
    keys[i] = is_lower ? min(keys[i], others[i]) : max(keys[i], others[i]);
  }
}

// `size` is at most lanes * each, and `to` may be `from`.
template <unsigned lanes, unsigned each>
__device__ void sort_run(const Vertex* from, Vertex size, Vertex* to, SortRoom& room) {
  const unsigned lane = threadIdx.x % lanes;
  Vertex keys[each];
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    keys[i] = i * lanes + lane < size ? from[i * lanes + lane] : ~Vertex{0};
  }
#pragma unroll
  for (unsigned level = 0; level < log2_of<lanes * each>; ++level) {
    exchange(keys, (2U << level) - 1, 1U << level);
#pragma unroll
    for (unsigned step = 1; step < log2_of<lanes * each>; ++step) {
      if (step <= level) exchange(keys, 1U << (level - step), 1U << (level - step));
    }
  }
  // A lane now has consecutive keys, but consecutive lanes should write them.
  const auto slot = [&](unsigned index) -> Vertex& {
    const unsigned place = (threadIdx.x % 32 - lane) * each + index;
    return room[place + place / 32];
  };
  if constexpr (lanes > 1 && each > 1) {
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < each; ++i) slot(lane * each + i) = keys[i];
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < each; ++i) keys[i] = slot(i * lanes + lane);
  }
#pragma unroll
  for (unsigned i = 0; i < each; ++i) {
    if (i * lanes + lane < size) to[i * lanes + lane] = keys[i];
  }
}

// Of any size. A long list is sorted in runs, within `from`, and then each vertex finds its place
// by a search of the other runs.
__device__ inline void sort_by_warp(Vertex* from, Vertex size, Vertex* to, SortRoom& room) {
  for (Vertex first = 0; first < size; first += longest_run) {
    const Vertex count = min(size - first, longest_run);
    Vertex* sorted = size > longest_run ? from + first : to;
    if (count <= 32) {
      sort_run<32, 1>(from + first, count, sorted, room);
    } else if (count <= 64) {
      sort_run<32, 2>(from + first, count, sorted, room);
    } else if (count <= 128) {
      sort_run<32, 4>(from + first, count, sorted, room);
    } else if (count <= 256) {
      sort_run<32, 8>(from + first, count, sorted, room);
    } else {
      sort_run<32, longest_run / 32>(from + first, count, sorted, room);
    }
  }
  if (size <= longest_run) return;
  __syncwarp();
  for (Vertex i = threadIdx.x % 32; i < size; i += 32) {
    const Vertex v = from[i];
    Vertex place = i % longest_run;
    for (Vertex first = 0; first < size; first += longest_run) {
      if (first / longest_run == i / longest_run) continue;
      place += count_below(from + first, min(size - first, longest_run), v);
    }
    to[place] = v;
  }
}

}  // namespace ksweep::graph::detail
