// What the GPU's passes do in warps: sums of 128 bits, and reading lists of uneven lengths.
#pragma once

#include <ksweep/graph/device_steps.cuh>

#include "motif.hpp"
#include "plan.hpp"

namespace ksweep::graph::subgraphs {

inline constexpr unsigned warp_size = 32;

// The trial's block, or one warp if that is smaller.
inline Launch with_whole_warp(const Run& run, std::size_t shared_bytes = 0) {
  return {.block = run.block().volume() < warp_size ? warp_size : 0, .shared_bytes = shared_bytes};
}
inline unsigned warps_per_block(const Run& run) {
  return std::max(static_cast<unsigned>(run.block().volume()) / warp_size, 1U);
}

// As a Team (team.cuh) of 32. These passes are bound by their instructions, and a size that is
// known at compile time saves many. The threads of a block's last, partial warp are spare.
class Warp {
 public:
  __device__ unsigned lane() const { return lane_; }
  __device__ bool is_leader() const { return lane_ == 0; }
  __device__ bool is_spare() const { return index_in_block() >= count_in_block(); }

  __device__ unsigned index_in_block() const { return thread_in_block() / warp_size; }
  __device__ unsigned count_in_block() const { return threads_per_block() / warp_size; }
  __device__ std::size_t index_in_grid() const {
    return block_in_grid() * count_in_block() + index_in_block();
  }
  __device__ std::size_t count_in_grid() const { return blocks_per_grid() * count_in_block(); }

  __device__ Stride<Vertex> share(Vertex count) const { return {lane_, warp_size, count}; }
  __device__ Stride<Vertex> block_tasks(Vertex count) const {
    return {is_spare() ? count : index_in_block(), count_in_block(), count};
  }
  __device__ Stride<std::size_t> grid_tasks(std::size_t count) const {
    return {is_spare() ? count : index_in_grid(), count_in_grid(), count};
  }

  __device__ void sync() const { __syncwarp(); }
  __device__ unsigned ballot(bool vote) const { return __ballot_sync(~0U, vote); }
  __device__ bool any(bool vote) const { return __any_sync(~0U, vote) != 0; }
  __device__ unsigned rank(unsigned votes) const { return __popc(votes & ((1U << lane_) - 1)); }
  template <class T>
  __device__ T broadcast(T value, unsigned from_lane = 0) const {
    return __shfl_sync(~0U, value, static_cast<int>(from_lane));
  }
  // Within each group of `lanes`, a power of two.
  template <class T>
  __device__ T sum(T value, unsigned lanes = warp_size) const {
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
      value += __shfl_xor_sync(~0U, value, static_cast<int>(distance));
    return value;
  }

 private:
  unsigned lane_ = thread_in_block() % warp_size;
};

// Sums wrap, so negative terms come out right too.
__device__ inline void atomic_add_wide(Tally* sum, Tally amount) {
  auto* halves = reinterpret_cast<std::uint64_t*>(sum);
  const auto low = static_cast<std::uint64_t>(amount);
  const std::uint64_t old = atomic_add(halves, low);
  const std::uint64_t high = static_cast<std::uint64_t>(amount >> 64) + (old + low < old ? 1 : 0);
  if (high != 0) atomic_add(halves + 1, high);
}

// Every lane of the warp must call it. A spare thread's amount is left out.
__device__ inline void add_from_warp(const Warp& warp, Tally* sum, Tally amount) {
  if (warp.is_spare() || !warp.any(amount != 0)) return;
  const auto low = warp.sum<std::uint64_t>(static_cast<std::uint32_t>(amount));
  const auto middle = warp.sum<std::uint64_t>(static_cast<std::uint32_t>(amount >> 32));
  const std::uint64_t high = warp.sum(static_cast<std::uint64_t>(amount >> 64));
  if (warp.is_leader()) atomic_add_wide(sum, low + (Tally{middle} << 32) + (Tally{high} << 64));
}

// Sums on the GPU that start at zero.
class Totals {
 public:
  explicit Totals(Run& run, unsigned count = 1) : run_(run), sums_(count) { run.zero(sums_); }

  Tally* data() const { return sums_.data(); }
  Wide read(unsigned i = 0) const { return static_cast<Wide>(read_element(run_, data() + i)); }

 private:
  Run& run_;
  DeviceArray<Tally> sums_;
};

template <class Term>
__global__ void sum_terms(std::size_t count, Term term, Tally* total) {
  __shared__ Tally of_block;
  if (thread_in_block() == 0) of_block = 0;
  __syncthreads();
  Tally sum = 0;
  for (const std::size_t i : grid_stride(count)) sum += term(i);
  add_from_warp(Warp(), &of_block, sum);
  __syncthreads();
  if (thread_in_block() == 0 && of_block != 0) atomic_add_wide(total, of_block);
}

// The sum of the device lambda term(i) for each i below `count`.
template <class Term>
Wide wide_sum_over(Run& run, std::size_t count, Term term) {
  const Totals total(run);
  run.launch({.block = 256}, sum_terms<Term>, count, term, total.data());
  return total.read();
}

// Part of an array of lists, and a number that goes with it.
struct Stretch {
  EdgeIndex first = 0;
  Vertex size = 0;
  std::uint64_t tag = 0;
};

// The part of v's list from `low` up to `high`.
__device__ inline Stretch stretch_of(const Csr& lists, Vertex v, Vertex low, Vertex high) {
  VertexList list = lists.neighbours(v);
  if (list.size != 0 && list[list.size - 1] >= high) list = list.below(high);
  if (list.size != 0 && low != 0 && list[0] < low) list = list.from(low);
  return {static_cast<EdgeIndex>(list.data - lists.targets), list.size};
}

// Each lane brings a stretch of `targets`, and the warp shares their items evenly. Calls
// visit(targets[place], place, tag) for each.
template <class Visit>
__device__ void share_stretches(const Warp& warp, const Vertex* targets, Stretch own, Visit visit) {
  for (unsigned rest = warp.ballot(own.size >= warp_size); rest != 0; rest &= rest - 1) {
    const unsigned owner = __ffs(static_cast<int>(rest)) - 1;
    const EdgeIndex first = warp.broadcast(own.first, owner);
    const Vertex size = warp.broadcast(own.size, owner);
    const std::uint64_t tag = warp.broadcast(own.tag, owner);
    const Vertex* list = targets + first;
    for (Vertex i = warp.lane(); i < size; i += 2 * warp_size) {
      const bool has_two = i + warp_size < size;
      const Vertex one = list[i];
      const Vertex two = has_two ? list[i + warp_size] : 0;
      visit(one, first + i, tag);
      if (has_two) visit(two, first + i + warp_size, tag);
    }
  }

  const Vertex size = own.size < warp_size ? own.size : 0;
  if (!warp.any(size != 0)) return;
  Vertex end = size;
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const bool has_partner = warp.lane() >= distance;
    const Vertex before = warp.broadcast(end, has_partner ? warp.lane() - distance : 0);
    if (has_partner) end += before;
  }
  const Vertex total = warp.broadcast(end, warp_size - 1);
  const EdgeIndex origin = own.first - (end - size);
  for (Vertex done = 0; done < total; done += warp_size) {
    const Vertex item = done + warp.lane();
    unsigned owner = 0;
    for (unsigned step = warp_size / 2; step > 0; step /= 2) {
      if (warp.broadcast(end, owner + step - 1) <= item) owner += step;
    }
    const EdgeIndex place = warp.broadcast(origin, owner) + item;
    const std::uint64_t tag = warp.broadcast(own.tag, owner);
    if (item < total) visit(targets[place], place, tag);
  }
}

// The same for a block, and the stretches make(i) for each i below `count`. They are dealt to the
// warps in turn, so that even a few keep all warps busy.
template <class Make, class Visit>
__device__ void share_in_block(const Vertex* targets, Vertex count, Make make, Visit visit) {
  const Warp warp;
  if (warp.is_spare()) return;
  const unsigned warps = warp.count_in_block();
  for (Vertex first = warp.index_in_block(); first < count; first += warps * warp_size) {
    const Vertex i = first + warp.lane() * warps;
    share_stretches(warp, targets, i < count ? make(i) : Stretch{}, visit);
  }
}

// Calls visit(arc of a, arc of b) for the common neighbours, in rising order, 32 at a
// time. Every lane is in each call, and gets whether it has found one first.
template <class Visit>
__device__ void for_each_common_arc(const Warp& warp, const Csr& graph, Vertex a, Vertex b,
                                    Visit visit) {
  const bool is_a_shorter = graph.degree(a) < graph.degree(b);
  const VertexList shorter = graph.neighbours(is_a_shorter ? a : b);
  const VertexList longer = graph.neighbours(is_a_shorter ? b : a);
  for (Vertex first = 0; first < shorter.size; first += warp_size) {
    const Vertex i = first + warp.lane();
    const Vertex j = i < shorter.size ? longer.below(shorter[i]).size : longer.size;
    visit(j < longer.size && longer[j] == shorter[i], graph.offsets[a] + (is_a_shorter ? i : j),
          graph.offsets[b] + (is_a_shorter ? j : i));
  }
}

}  // namespace ksweep::graph::subgraphs
