// A block's share of the vertices that its group has not yet removed. It shrinks in place.
#pragma once

#include <ksweep/graph/csr.hpp>

#include "block_group.cuh"

namespace ksweep::graph::kcore {

// Counts the neighbours whose lists have not been followed.
using Degree = int;

class Remaining {
 public:
  // Every thread of the group must make one, and a barrier must follow.
  __device__ Remaining(const Csr& graph, const BlockGroup& group, Vertex* lists, Degree* degrees)
      : degrees_(degrees) {
    // Vertices of like degree often have neighbouring numbers, so blocks take short runs in turn.
    const Vertex lap = run_length * group.blocks();
    const Vertex laps = graph.vertex_count / lap;
    const Vertex rest = graph.vertex_count % lap;
    const Vertex first = run_length * group.block();
    list_ = lists + laps * first + min(rest, first);
    count_ = laps * run_length + min(rest, first + run_length) - min(rest, first);
#pragma unroll 4
    for (const Vertex i : block_stride(count_)) {
      const Vertex v = i / run_length * lap + first + i % run_length;
      degrees[v] = static_cast<Degree>(graph.degree(v));
      list_[i] = v;
    }
    take_own();
  }

  // Calls visit(vertex, degree) for each that is left, and for some that are gone. Vertices at or
  // below `level` may then be forgotten. The whole block must call it, with a barrier between
  // calls.
  template <class Visit>
  __device__ void visit(Degree level, Visit visit) {
    if (count_ <= threads_per_block()) {
      if (thread_in_block() < count_) visit(own_, degrees_[own_]);
      return;
    }
    constexpr unsigned batch = 4;
    __shared__ Vertex kept;
    if (thread_in_block() == 0) kept = 0;
    for (Vertex first = 0; first < count_; first += batch * threads_per_block()) {
      Vertex vertices[batch];
      Degree degrees[batch];
      const auto place = [&](unsigned i) {
        return first + i * threads_per_block() + thread_in_block();
      };
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) vertices[i] = place(i) < count_ ? list_[place(i)] : 0;
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) degrees[i] = degrees_[vertices[i]];
      __syncthreads();
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) {
        if (place(i) >= count_) break;
        visit(vertices[i], degrees[i]);
        if (degrees[i] > level) list_[atomicAdd(&kept, 1)] = vertices[i];
      }
    }
    __syncthreads();
    count_ = kept;
    take_own();
  }

  // The same for a slow `visit`, and nothing is forgotten.
  template <class Visit>
  __device__ void for_each(Visit visit) const {
#pragma unroll 1
    for (const Vertex i : block_stride(count_)) visit(list_[i], degrees_[list_[i]]);
  }

 private:
  static constexpr Vertex run_length = 8;

  __device__ void take_own() { own_ = thread_in_block() < count_ ? list_[thread_in_block()] : 0; }

  Vertex* list_;
  const Degree* degrees_;
  Vertex count_;
  Vertex own_ = 0;  // serves once there is a thread for each
};

}  // namespace ksweep::graph::kcore
