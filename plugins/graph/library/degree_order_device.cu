// A radix sort in one cooperative launch, of as many passes as the largest degree has bytes. On a
// small graph, a library's dozen launches would cost more than the sort.
#include <cooperative_groups.h>

#include <algorithm>

#include "ksweep/graph/degree_order.cuh"

namespace ksweep::graph {
namespace {

constexpr unsigned block_threads = 1024, block_warps = block_threads / 32;
constexpr unsigned digit_bits = 8, digits = 1U << digit_bits;

struct Items {
  Vertex *vertices, *degrees;
};

// What the blocks tell each other.
struct BlockReport {
  Vertex counts[digits];
  Vertex largest;
};

using WarpCounts = Vertex[block_warps][digits];

// Turns each warp's count of each digit into the place of its first item with that digit.
__device__ void place_digits(WarpCounts& counts, const BlockReport* reports) {
  __shared__ Vertex totals[digits], before[digits], warp_totals[digits / 32];
  const unsigned digit = threadIdx.x % digits;
  if (threadIdx.x < digits) totals[digit] = before[digit] = 0;
  __syncthreads();
  Vertex total = 0;
  Vertex earlier = 0;
#pragma unroll 8
  for (unsigned block = threadIdx.x / digits; block < gridDim.x; block += block_threads / digits) {
    const Vertex count = __ldcg(&reports[block].counts[digit]);
    total += count;
    earlier += block < blockIdx.x ? count : 0;
  }
  atomicAdd(&totals[digit], total);
  atomicAdd(&before[digit], earlier);
  __syncthreads();

  Vertex up_to = totals[digit];
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const Vertex other = __shfl_up_sync(~0U, up_to, distance);
    if (digit % 32 >= distance) up_to += other;
  }
  if (threadIdx.x < digits && digit % 32 == 31) warp_totals[digit / 32] = up_to;
  __syncthreads();
  if (threadIdx.x < digits) {
    Vertex place = up_to - totals[digit] + before[digit];
    for (unsigned warp = 0; warp < digit / 32; ++warp) place += warp_totals[warp];
    for (auto& of_warp : counts) {
      const Vertex count = of_warp[digit];
      of_warp[digit] = place;
      place += count;
    }
  }
  __syncthreads();
}

// One pass. A warp takes consecutive items, which keeps it stable.
class Pass {
 public:
  __device__ Pass(const Csr& graph, Items from, unsigned shift)
      : graph_(graph), from_(from), shift_(shift) {
    const std::size_t each = (graph.vertex_count / (gridDim.x * block_threads) + 1) * 32;
    first_ = (blockIdx.x * block_warps + threadIdx.x / 32) * each;
    end_ = first_ + each < graph.vertex_count ? first_ + each : graph.vertex_count;
  }

  // Returns the largest degree that this thread saw.
  __device__ Vertex count(Vertex* counts) const {
    Vertex largest = 0;
#pragma unroll 4
    for (std::size_t i = first_ + threadIdx.x % 32; i < end_; i += 32) {
      const Vertex own = degree(i);
      largest = max(largest, own);
      atomicAdd(counts + digit(own), 1);
    }
    return largest;
  }

  __device__ void move(Vertex* places, Items to) const {
    const unsigned lane = threadIdx.x % 32;
    Vertex next_degree = degree(first_ + lane);
    Vertex next_vertex = vertex(first_ + lane);
    for (std::size_t i = first_ + lane; i - lane < end_; i += 32) {
      const Vertex own_degree = next_degree;
      const Vertex own_vertex = next_vertex;
      next_degree = degree(i + 32);
      next_vertex = vertex(i + 32);
      const unsigned own = digit(own_degree);
      const unsigned alike = __match_any_sync(~0U, i < end_ ? own : digits);
      const Vertex place = places[own] + __popc(alike & ((1U << lane) - 1));
      __syncwarp();
      if (i < end_) {
        to.vertices[place] = own_vertex;
        to.degrees[place] = own_degree;
        if (alike >> lane == 1) places[own] = place + 1;
      }
      __syncwarp();
    }
  }

 private:
  __device__ unsigned digit(Vertex degree) const { return ~degree >> shift_ & (digits - 1); }
  __device__ Vertex degree(std::size_t i) const {
    if (i >= end_) return 0;
    return shift_ == 0 ? graph_.degree(i) : __ldcg(from_.degrees + i);
  }
  __device__ Vertex vertex(std::size_t i) const {
    return shift_ == 0 || i >= end_ ? static_cast<Vertex>(i) : __ldcg(from_.vertices + i);
  }

  const Csr& graph_;
  Items from_;
  unsigned shift_;
  std::size_t first_, end_;
};

__device__ void finish(const DegreeOrder& order) {
  for (const std::size_t place : grid_stride(order.count)) {
    order.places[__ldcg(order.vertices + place)] = place;
    const Vertex own = __ldcg(order.degrees + place);
    const Vertex next = place + 1 < order.count ? __ldcg(order.degrees + place + 1) : 0;
    if (own > most_for_thread && next <= most_for_thread) order.classes->above_thread = place + 1;
    if (own > most_for_eight && next <= most_for_eight) order.classes->above_eight = place + 1;
    if (own > most_for_warp && next <= most_for_warp) order.classes->above_warp = place + 1;
  }
}

__global__ void __launch_bounds__(block_threads)
    sort_by_degree(Csr graph, DegreeOrder order, Items spare, BlockReport* reports) {
  __shared__ WarpCounts counts;
  __shared__ Vertex largest;
  const auto grid = cooperative_groups::this_grid();
  if (thread_in_grid() == 0) *order.classes = {};
  if (threadIdx.x == 0) largest = 0;
  Items from{};
  for (unsigned shift = 0, passes_left = 1; passes_left > 0; shift += digit_bits) {
    for (unsigned i = threadIdx.x % 32; i < digits; i += 32) counts[threadIdx.x / 32][i] = 0;
    __syncthreads();
    const Pass pass(graph, from, shift);
    const Vertex own_largest = Team(32).largest(pass.count(counts[threadIdx.x / 32]));
    if (threadIdx.x % 32 == 0) atomicMax(&largest, own_largest);
    __syncthreads();
    if (threadIdx.x < digits) {
      Vertex total = 0;
      for (const auto& of_warp : counts) total += of_warp[threadIdx.x];
      reports[blockIdx.x].counts[threadIdx.x] = total;
    }
    if (threadIdx.x == 0) reports[blockIdx.x].largest = largest;
    grid.sync();

    if (threadIdx.x < gridDim.x) atomicMax(&largest, __ldcg(&reports[threadIdx.x].largest));
    place_digits(counts, reports);
    passes_left = (31 - __clz(static_cast<int>(largest | 1)) - shift) / digit_bits;
    from = passes_left % 2 == 0 ? Items{order.vertices, order.degrees} : spare;
    pass.move(counts[threadIdx.x / 32], from);
    grid.sync();
  }
  finish(order);
}

}  // namespace

DeviceDegreeOrder::DeviceDegreeOrder(Run& run, const Csr& graph)
    : vertices(graph.vertex_count),
      others(2 * vertices.size() + sizeof(DegreeClasses) / sizeof(Vertex)) {
  const std::size_t count = graph.vertex_count;
  const auto blocks = static_cast<unsigned>(std::min<std::size_t>(
      {count / block_threads + 1, block_threads,
       static_cast<std::size_t>(run.attribute(cudaDevAttrMultiProcessorCount))}));
  const DeviceArray<Vertex> room(count + blocks * sizeof(BlockReport) / sizeof(Vertex));
  const DegreeOrder order = view();
  // The places are written last, so until then their array is spare.
  run.launch({.grid = blocks, .block = block_threads, .cooperative = true}, sort_by_degree, graph,
             order, Items{room.data(), order.places},
             reinterpret_cast<BlockReport*>(room.data() + count));
}

DegreeOrder DeviceDegreeOrder::view() const {
  const std::size_t count = vertices.size();
  return {static_cast<Vertex>(count), vertices.data(), others.data(), others.data() + count,
          reinterpret_cast<DegreeClasses*>(others.data() + 2 * count)};
}

}  // namespace ksweep::graph
