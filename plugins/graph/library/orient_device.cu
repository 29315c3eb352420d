// Each list is sifted for its earlier neighbours, and those are sorted where they are to stay. No
// step sorts all the edges, and none waits for the GPU.
#include "orient_device.hpp"

#include "ksweep/graph/degree_order.cuh"
#include "ksweep/graph/device_steps.cuh"
#include "orient_sort.cuh"

namespace ksweep::graph {
namespace {

constexpr unsigned block_threads = 256;

// What a vertex keeps lies in `kept` where its list lies in the graph's targets.
struct Sifting {
  Csr graph;
  DegreeOrder order;
  Vertex* kept;
  EdgeIndex* offsets;  // at first, how many each vertex keeps
};

// Takes `batch` entries a lane, from `first` on. claim(n) says where the team's n keepers go.
template <unsigned lanes, unsigned batch, class Claim>
__device__ void sift(const Sifting& sifting, EdgeIndex start, Vertex degree, Vertex first,
                     Vertex place, Claim claim) {
  const unsigned lane = threadIdx.x % lanes;
  const Vertex* list = sifting.graph.targets + start + first + lane;
  const Vertex left = degree - first;
  Vertex others[batch];
#pragma unroll
  for (unsigned i = 0; i < batch; ++i) {
    others[i] = i * lanes + lane < left ? __ldcs(list + i * lanes) : 0;
  }
#pragma unroll
  for (unsigned i = 0; i < batch; ++i) {
    others[i] = i * lanes + lane < left ? __ldg(sifting.order.places + others[i]) : place;
  }
  Vertex before[batch];
  Vertex count = 0;
#pragma unroll
  for (unsigned i = 0; i < batch; ++i) {
    const unsigned votes =
        lanes == 1 ? others[i] < place
                   : __ballot_sync(~0U, others[i] < place) >> (threadIdx.x % 32 - lane) &
                         ~0U >> (32 - lanes);
    before[i] = count + __popc(votes & ((1U << lane) - 1));
    count += __popc(votes);
  }
  Vertex* to = sifting.kept + start + claim(count);
#pragma unroll
  for (unsigned i = 0; i < batch; ++i) {
    if (others[i] < place) to[before[i]] = others[i];
  }
}

__device__ void sift_by_block(const Sifting& sifting, Vertex place) {
  __shared__ Vertex count;
  if (threadIdx.x == 0) count = 0;
  const EdgeIndex start = sifting.graph.offsets[sifting.order.vertices[place]];
  const Vertex degree = sifting.order.degrees[place];
  __syncthreads();
  if (place < degree / 32) {
    // The longest lists would keep a block for long, but few vertices come before theirs.
    const VertexList list{sifting.graph.targets + start, degree};
    for (const Vertex other : block_stride(place)) {
      if (list.contains(sifting.order.vertices[other])) {
        sifting.kept[start + atomicAdd(&count, 1)] = other;
      }
    }
  } else {
    for (Vertex first = threadIdx.x / 32 * 128; first < degree; first += block_threads * 4) {
      sift<32, 4>(sifting, start, degree, first, place, [&](Vertex more) {
        return __shfl_sync(~0U, threadIdx.x % 32 == 0 ? atomicAdd(&count, more) : 0, 0);
      });
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) sifting.offsets[place] = count;
}

__global__ void __launch_bounds__(block_threads) sift_lists(Sifting sifting) {
  const DegreeOrder& order = sifting.order;
  if (thread_in_grid() == 0) sifting.offsets[order.count] = 0;
  const Vertex hubs = order.classes->above_warp;
  for (Vertex place = blockIdx.x; place < hubs; place += gridDim.x) sift_by_block(sifting, place);
  for_each_place(order, hubs, [&](auto lanes, Vertex place, bool exists) {
    constexpr unsigned size = decltype(lanes)::value;
    constexpr unsigned batch = size == 1 ? most_for_thread : most_for_eight / 8;
    const Vertex degree = exists ? order.degrees[place] : 0;
    const EdgeIndex start = degree > 0 ? sifting.graph.offsets[order.vertices[place]] : 0;
    Vertex count = 0;
    Vertex first = 0;
    do {
      sift<size, batch>(sifting, start, degree, first, place, [&](Vertex more) {
        count += more;
        return count - more;
      });
      first += size * batch;
    } while (size == 32 && first < degree);
    if (exists && threadIdx.x % size == 0) sifting.offsets[place] = count;
  });
}

__global__ void __launch_bounds__(block_threads, 4) sort_lists(Sifting sifting, Vertex* targets) {
  __shared__ detail::SortRoom rooms[block_threads / 32];
  detail::SortRoom& room = rooms[threadIdx.x / 32];
  for_each_place(sifting.order, 0, [&](auto lanes, Vertex place, bool exists) {
    constexpr unsigned size = decltype(lanes)::value;
    if (!exists) place = 0;
    const EdgeIndex first = sifting.offsets[place];
    const auto count = exists ? static_cast<Vertex>(sifting.offsets[place + 1] - first) : 0;
    const Vertex v = sifting.order.vertices[place];
    Vertex* from = sifting.kept + (count > 0 ? sifting.graph.offsets[v] : 0);
    if constexpr (size == 32) {
      detail::sort_by_warp(from, count, targets + first, room);
    } else {
      constexpr unsigned each = size == 1 ? most_for_thread : most_for_eight / size;
      detail::sort_run<size, each>(from, count, targets + first, room);
    }
  });
}

struct Earlier {
  DeviceDegreeOrder order;
  DeviceCsr lists;

  Earlier(Run& run, const Csr& graph)
      : order(run, graph),
        lists{DeviceArray<EdgeIndex>(graph.vertex_count + std::size_t{1}),
              DeviceArray<Vertex>(graph.arc_count / 2)} {
    const DeviceArray<Vertex> kept(graph.arc_count);
    const Sifting sifting{graph, order.view(), kept.data(), lists.offsets.data()};
    run.launch({.block = block_threads}, sift_lists, sifting);
    exclusive_sum(run, lists.offsets);
    run.launch({.block = block_threads}, sort_lists, sifting, lists.targets);
  }
};

struct Later {
  DeviceCsr lists;

  Later(Run& run, const Csr& earlier) : lists(transposed(run, earlier)) {}
};

}  // namespace

OrientedOnGpu orient_on_gpu(Run& run, const Graph& graph) {
  const Earlier& earlier = run.shared<Earlier>(run, upload_graph(run, graph));
  return {earlier.order.view(), earlier.lists.view()};
}

Csr detail::earlier_on_gpu(Run& run, const Graph& graph) {
  return orient_on_gpu(run, graph).earlier;
}

Csr detail::later_on_gpu(Run& run, const Csr& earlier) {
  return run.shared<Later>(run, earlier).lists.view();
}

}  // namespace ksweep::graph
