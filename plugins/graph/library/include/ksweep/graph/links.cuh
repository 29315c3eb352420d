// Each arc's target, together with where the target's list lies. With these a search goes from list
// to list in one trip to memory, not two. Only a deep search repays making them.
#pragma once

#include <cooperative_groups.h>

#include "ksweep/graph/block_queue.cuh"

namespace ksweep::graph {

struct alignas(8) Link {
  static constexpr unsigned length_bits = 5;
  static constexpr Vertex too_long = (1U << length_bits) - 1;  // stands for any greater length too

  Vertex target;
  unsigned first_and_length;

  __device__ static Link to(Vertex target, unsigned first, Vertex length) {
    return {target, first << length_bits | (length < too_long ? length : too_long)};
  }
  __device__ unsigned first() const { return first_and_length >> length_bits; }
  __device__ Vertex length() const { return first_and_length & too_long; }
};

class Links {
 public:
  // None where lists are long, or the arcs too many for a Link.
  static std::size_t count_for(const Csr& graph) {
    const bool suits = graph.arc_count < 1U << (32 - Link::length_bits) &&
                       graph.arc_count <= EdgeIndex{graph.vertex_count} * Link::too_long / 2;
    return suits ? graph.arc_count : 0;
  }

  // `table` is null if there are to be none.
  __device__ explicit Links(Link* table) : table_(table) {}

  // Null until they are made.
  __device__ const Link* table() const { return are_made_ ? table_ : nullptr; }

  // Makes them once the search's thin steps have cost about as much: a step takes as long as a link
  // for each thread. Every thread of the grid must call it.
  __device__ void make_after(const Csr& graph, EdgeIndex thin_steps) {
    if (are_made_ || table_ == nullptr || thin_steps * threads_per_grid() < graph.arc_count) return;
    if (often_lead_to_hubs(graph)) {
      table_ = nullptr;
      return;
    }
#pragma unroll 4
    for (const unsigned arc : grid_stride(graph.arc_count)) {
      const Vertex target = __ldg(graph.targets + arc);
      const auto first = static_cast<unsigned>(__ldg(graph.offsets + target));
      const auto end = static_cast<unsigned>(__ldg(graph.offsets + target + 1));
      table_[arc] = Link::to(target, first, end - first);
    }
    cooperative_groups::this_grid().sync();
    are_made_ = true;
  }

 private:
  // Every block looks at the same arcs.
  __device__ static bool often_lead_to_hubs(const Csr& graph) {
    constexpr unsigned sample = 64;
    bool found = false;
#pragma unroll 1
    for (const unsigned i : block_stride(sample)) {
      found |= graph.degree(graph.targets[graph.arc_count * i / sample]) >= Link::too_long;
    }
    return __syncthreads_or(found) != 0;
  }

  Link* table_;
  bool are_made_ = false;
};

}  // namespace ksweep::graph
