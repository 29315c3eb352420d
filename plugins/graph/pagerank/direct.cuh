// PageRank on the lists as they are, for when too few runs would repay binning them. A few lanes,
// as suits the mean degree, share a short list. Long lists are cut into pieces, each for a warp.
#pragma once

#include <algorithm>
#include <bit>
#include <ksweep/graph/arena.hpp>
#include <ksweep/graph/device_steps.cuh>

#include "power.cuh"

namespace ksweep::graph::pagerank::direct {

// The arcs that a lane has under way at once.
constexpr unsigned arcs_at_once = 8;
constexpr Vertex most_arcs_per_lane = 3 * arcs_at_once;  // a longer list is cut
constexpr Vertex piece_length = 32 * arcs_at_once;

struct alignas(16) Piece {
  EdgeIndex first_arc;
  Vertex target, length;
};

template <class Share>
struct DirectArcs {
  Csr outgoing, incoming;
  unsigned lanes;
  Vertex longest_uncut;
  Piece* pieces;
  std::uint64_t* piece_count;
  double* sums;  // 0 between steps for the lists that are cut

  __device__ static Vertex place(Vertex v) { return v; }
  __device__ Vertex out_degree(Vertex v) const { return outgoing.degree(v); }

  __device__ double gathered(Vertex v) const {
    const double sum = sums[v];
    if (incoming.degree(v) > longest_uncut) sums[v] = 0;
    return sum;
  }

  __device__ void begin() const {
    for (const Vertex v : grid_stride(incoming.vertex_count)) {
      const Vertex length = incoming.degree(v);
      if (length <= longest_uncut) continue;
      sums[v] = 0;
      const EdgeIndex first_arc = incoming.offsets[v];
      Piece* piece = pieces + atomic_add(piece_count, (length - 1) / piece_length + 1);
      for (Vertex done = 0; done < length; done += piece_length) {
        *piece++ = {first_arc + done, v, min(length - done, piece_length)};
      }
    }
  }

  __device__ void gather(const Share* shares) const {
    const std::size_t count = *piece_count;
    gather_short_lists(shares);
    const Team warp(32);
    if (warp.is_spare()) return;
    // The last warps start, since a small graph's short lists have gone to the first.
    const std::size_t own =
        (warp.count_in_block() - warp.index_in_block()) * blocks_per_grid() - 1 - block_in_grid();
    Piece next = own < count ? pieces[own] : Piece{};
    for (std::size_t i = own; i < count;) {
      const Piece piece = next;
      i += warp.count_in_grid();
      if (i < count) next = pieces[i];
      const double sum = add_up(warp, {incoming.targets + piece.first_arc, piece.length}, shares);
      if (warp.is_leader()) atomicAdd(sums + piece.target, sum);
    }
  }

 private:
  __device__ void gather_short_lists(const Share* shares) const {
    const Team team(lanes);
    const Vertex count = incoming.vertex_count;
    // A small graph would otherwise fill a few multiprocessors, and leave the others idle.
    const std::size_t first = count <= team.count_in_grid() / 2
                                  ? team.index_in_block() * blocks_per_grid() + block_in_grid()
                                  : team.index_in_grid();
    Vertex v = team.is_spare() ? count : first;
    for (VertexList next = v < count ? incoming.neighbours(v) : VertexList{}; v < count;) {
      const VertexList list = next;
      const Vertex target = v;
      v += team.count_in_grid();
      if (v < count) next = incoming.neighbours(v);
      if (list.size > longest_uncut) continue;
      const double sum = add_up(team, list, shares);
      if (team.is_leader()) sums[target] = sum;
    }
  }

  // All of a lane's reads start before any is used, so that their trips to memory overlap.
  __device__ static double add_up(const Team& team, VertexList list, const Share* shares) {
    constexpr Vertex none = ~Vertex{0};
    double sum = 0;
    for (Vertex first = team.lane(); first < list.size; first += arcs_at_once * team.size()) {
      Vertex sources[arcs_at_once];
      Share values[arcs_at_once];
#pragma unroll
      for (unsigned i = 0; i < arcs_at_once; ++i) {
        const Vertex place = first + i * team.size();
        sources[i] = place < list.size ? __ldg(list.data + place) : none;
      }
#pragma unroll
      for (unsigned i = 0; i < arcs_at_once; ++i) {
        values[i] = sources[i] != none ? shares[sources[i]] : 0;
      }
      sum += sum_in_pairs(values);
    }
    return team.sum(sum);
  }
};

// A small graph has threads to spare, with which its longer lists take fewer batches.
inline unsigned lanes_for(const Run& run, const Csr& graph) {
  const Vertex vertices = std::max(graph.vertex_count, 1U);
  const EdgeIndex threads = EdgeIndex{1024} * run.attribute(cudaDevAttrMultiProcessorCount);
  const EdgeIndex for_mean_degree = std::clamp<EdgeIndex>(graph.arc_count / vertices / 5, 1, 32);
  const EdgeIndex to_spare = std::min<EdgeIndex>(threads / vertices, 8);
  return static_cast<unsigned>(std::bit_floor(std::max(for_mean_degree, to_spare)));
}

struct DirectLists {
  DeviceCsr turned;  // only of a directed graph
  Csr outgoing, incoming;
  unsigned lanes;
  Piece* pieces = nullptr;
  double* sums = nullptr;
  DeviceArray<std::byte> bytes;

  DirectLists(Run& run, const Csr& graph, bool is_directed)
      : turned(is_directed ? transposed(run, graph) : DeviceCsr{}),
        outgoing(graph),
        incoming(is_directed ? turned.view() : graph),
        lanes(lanes_for(run, graph)) {
    bytes = allocate_together([&](Arena& arena) {
      pieces = arena.take<Piece>(graph.arc_count / piece_length +
                                 graph.arc_count / (lanes * most_arcs_per_lane));
      sums = arena.take<double>(graph.vertex_count);
    });
  }
};

class Direct {
 public:
  Direct(Problem& problem, Run& run)
      : rule_(run, problem.graph),
        lists_(run.shared<DirectLists>(run, upload_graph(run, problem.graph),
                                       problem.graph.is_directed())),
        memory_(run.shared<IterationMemory>(rule_.vertex_count)) {}

  void operator()(Problem& problem, Run& run) const {
    if (rule_.allows_floats()) {
      launch<float>(problem, run);
    } else {
      launch<double>(problem, run);
    }
  }

 private:
  template <class Share>
  void launch(Problem& problem, Run& run) const {
    const DirectArcs<Share> arcs{
        lists_.outgoing, lists_.incoming,       lists_.lanes, lists_.lanes * most_arcs_per_lane,
        lists_.pieces,   memory_.spare_count(), lists_.sums};
    run.launch({.cooperative = true}, iterate<Share, DirectArcs<Share>>,
               memory_.start<Share>(rule_, problem, run), arcs);
  }

  Rule rule_;
  const DirectLists& lists_;
  const IterationMemory& memory_;
};

}  // namespace ksweep::graph::pagerank::direct
