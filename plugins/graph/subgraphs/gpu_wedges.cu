// Passes over wedges. A 4-cycle is two wedges from its earliest vertex, the start, to the opposite
// one, the end. A block takes an end and counts its wedges by their starts, in shared memory. So it
// reads only short lists of earlier neighbours, and most starts are among the first few vertices.
#include "gpu_passes.hpp"
#include "gpu_rows.cuh"
#include "gpu_warps.cuh"

namespace ksweep::graph::subgraphs {
namespace {

// Over the wedges that have the same start and end. In the last two, a middle may come before the
// start.
enum class Sum { pairs, triangles_on_pairs, twice_edges_at_pairs, triples, triples_with_edge };

KSWEEP_HOST_DEVICE constexpr bool is_of_triples(Sum sum) { return sum >= Sum::triples; }

constexpr std::uint64_t uncounted = ~std::uint64_t{0};

struct End {
  Vertex vertex;
  std::uint64_t wedges;
};

struct Pass {
  GpuScene scene;
  Csr starts;  // for each middle
  const Vertex* triangles;
  BitRows rows;
  unsigned light_words, heavy_words;  // of the two kernels' tables
  End* heavy;
  std::uint64_t *heavy_count, *claimed;
  Tally* total;
};

// The whole block must call it, and gets the sum.
__device__ std::uint64_t sum_in_block(std::uint64_t value) {
  __shared__ std::uint64_t sum;
  if (threads_per_block() == warp_size) return Warp().sum(value);
  value = block_sum(value);
  if (thread_in_block() == 0) sum = value;
  __syncthreads();
  return sum;
}

// Counters for the starts from `low` on: one for each, or a hash table if there are `slots`.
struct Counters {
  Vertex* words;
  Vertex low, slots;

  // The table is never full.
  __device__ Vertex* operator[](Vertex start) const {
    if (slots == 0) return words + (start - low);
    for (Vertex slot = __umulhi(start * 0x9E3779B1U, slots);;
         slot = slot + 1 == slots ? 0 : slot + 1) {
      const Vertex key = atomicCAS(words + slot, 0, start + 1);
      if (key == 0 || key == start + 1) return words + slots + slot;
    }
  }
};

// One block's work. Every thread must call each member.
template <Sum sum>
class WedgeCounter {
 public:
  __device__ WedgeCounter(const Pass& pass, unsigned words) : pass_(pass), words_(words) {}

  // The most wedges that are hashed at once.
  __device__ unsigned room() const { return words_ * 5 / 16; }

  __device__ std::uint64_t wedges_within(Vertex end, Vertex low, Vertex high) const {
    const VertexList middles = pass_.scene.neighbours(end);
    std::uint64_t count = 0;
    for (const Vertex i : block_stride(middles.size))
      count += stretch_of(pass_.starts, middles[i], low, high).size;
    return sum_in_block(count);
  }

  // Takes the starts in ranges that are narrow enough, or have few enough wedges, for the table.
  __device__ void add(End end) {
    const Vertex first = pass_.scene.part_of(end.vertex).first;
    for (Vertex low = first; low < end.vertex && end.wedges > 1;) {
      Vertex width = end.vertex - low;
      std::uint64_t wedges = end.wedges;
      if (width > words_ && wedges > room()) {
        width = low == first ? 0 : std::uint64_t{width} * room() / wedges * 3 / 4;
        for (; width > words_; width /= 2) {
          wedges = wedges_within(end.vertex, low, low + width);
          if (wedges <= room()) break;
        }
        width = max(width, words_);
      }
      const bool is_hashed = width > words_ || wedges < width / 8;
      const Vertex slots = is_hashed ? min(words_ / 2, static_cast<Vertex>(wedges) * 4 + 1) : 0;
      const std::uint64_t own = add_range(end.vertex, low, low + width, slots);
      low += width;
      if (low < end.vertex) end.wedges -= sum_in_block(own);
    }
  }

  __device__ void finish() const { add_from_warp(Warp(), pass_.total, sum_); }

 private:
  // Returns this thread's part of the number of wedges.
  __device__ std::uint64_t add_range(Vertex end, Vertex low, Vertex high, Vertex slots) {
    extern __shared__ uint4 table[];
    for (const Vertex i : block_stride(((slots != 0 ? 2 * slots : high - low) + 3) / 4))
      table[i] = {};
    __syncthreads();
    const Counters counters{reinterpret_cast<Vertex*>(table), low, slots};
    const VertexList middles = pass_.scene.neighbours(end);
    std::uint64_t wedges = 0;
    std::uint64_t pairs = 0;
    share_in_block(
        pass_.starts.targets, middles.size,
        [&](Vertex i) {
          const Stretch starts = stretch_of(pass_.starts, middles[i], low, high);
          wedges += starts.size;
          return starts;
        },
        [&](Vertex start, EdgeIndex, std::uint64_t) {
          const std::uint64_t before = atomicAdd(counters[start], 1);
          if constexpr (sum == Sum::pairs) pairs += before;
          if constexpr (sum == Sum::triples) sum_ += before * (before - 1) / 2;
        });
    sum_ += pairs;
    __syncthreads();
    if constexpr (sum != Sum::pairs && sum != Sum::triples) {
      is_of_triples(sum) ? add_joined_middles(end, high, counters)
                         : add_weights(end, high, counters);
      __syncthreads();
    }
    return wedges;
  }

  // A wedge's weight is in as many cycles as there are other wedges with its start and end.
  __device__ void add_weights(Vertex end, Vertex high, const Counters& counters) {
    constexpr bool has_triangles = sum == Sum::triangles_on_pairs;
    const GpuScene& scene = pass_.scene;
    const VertexList middles = scene.neighbours(end);
    share_in_block(
        pass_.starts.targets, middles.size,
        [&](Vertex i) {
          Stretch starts = stretch_of(pass_.starts, middles[i], counters.low, high);
          if (starts.size == 0) return starts;
          starts.tag = has_triangles ? pass_.triangles[scene.edge_of(end, scene.offsets[end] + i)]
                                     : std::uint64_t{2} * scene.degree(middles[i]) + middles.size;
          return starts;
        },
        [&](Vertex start, EdgeIndex edge, std::uint64_t weight) {
          const Vertex others = *counters[start] - 1;
          if (others == 0) return;
          weight += has_triangles ? pass_.triangles[edge] : std::uint64_t{scene.degree(start)} - 8;
          sum_ += Tally{weight} * others;
        });
  }

  // Two middles with an edge between them, and any third. A warp takes the later of the two.
  __device__ void add_joined_middles(Vertex end, Vertex high, const Counters& counters) {
    const GpuScene& scene = pass_.scene;
    const VertexList middles = scene.neighbours(end);
    const Warp warp;
    for (const Vertex i : warp.block_tasks(middles.size)) {
      const Stretch starts = stretch_of(scene, middles[i], counters.low, high);
      const VertexList before = scene.earlier.neighbours(middles[i]);
      for (Vertex first = 0; first < before.size && starts.size != 0; first += warp_size) {
        const Vertex j = first + warp.lane();
        const unsigned joined =
            warp.ballot(j < before.size && pass_.rows.is_edge(scene, end, before[j]));
        for (const Vertex k : warp.share(joined == 0 ? 0 : starts.size)) {
          const Vertex start = scene.targets[starts.first + k];
          const Vertex wedges = *counters[start];
          if (wedges < 3) continue;
          std::uint64_t edges = 0;
          for (unsigned rest = joined; rest != 0; rest &= rest - 1)
            edges +=
                pass_.rows.is_edge(scene, before[first + __ffs(static_cast<int>(rest)) - 1], start);
          sum_ += edges * (wedges - 2);
        }
      }
    }
  }

  const Pass& pass_;
  unsigned words_;
  Tally sum_ = 0;
};

// A block is one warp. It leaves the ends that have many wedges to the next kernel.
template <Sum sum>
__global__ void add_light_ends(const __grid_constant__ Pass pass) {
  WedgeCounter<sum> counter(pass, pass.light_words);
  const Vertex least_degree = is_of_triples(sum) ? 3 : 2;
  for (std::size_t v = block_in_grid(); v < pass.scene.vertex_count; v += blocks_per_grid()) {
    const Vertex degree = pass.scene.degree(v);
    if (degree < least_degree) continue;
    End end{static_cast<Vertex>(v), uncounted};
    const bool is_one_range = v - pass.scene.part_of(v).first <= pass.heavy_words;
    if (degree <= warp_size || !is_one_range) end.wedges = counter.wedges_within(v, 0, v);
    if (end.wedges <= counter.room()) {
      counter.add(end);
    } else if (thread_in_block() == 0) {
      pass.heavy[atomic_add(pass.heavy_count, 1)] = end;
    }
  }
  counter.finish();
}

template <Sum sum>
__global__ void __launch_bounds__(1024) add_heavy_ends(const __grid_constant__ Pass pass) {
  WedgeCounter<sum> counter(pass, pass.heavy_words);
  for_each_claimed_by_block(*pass.heavy_count, pass.claimed,
                            [&](std::uint64_t task) { counter.add(pass.heavy[task]); });
  counter.finish();
}

template <Sum sum>
Wide sum_over_wedges(const GpuScene& scene, const Vertex* triangles = nullptr, BitRows rows = {}) {
  Run& run = *scene.run;
  const DeviceArray<End> heavy(scene.vertex_count);
  const DeviceArray<std::uint64_t> counters(2);
  run.zero(counters);
  const Totals total(run);
  const auto threads = static_cast<unsigned>(run.block().volume());
  const Pass pass{.scene = scene,
                  .starts = is_of_triples(sum) ? Csr(scene) : scene.earlier,
                  .triangles = triangles,
                  .rows = rows,
                  .light_words = 1024,
                  .heavy_words = std::clamp(threads * 32, 2048U, 12288U),
                  .heavy = heavy.data(),
                  .heavy_count = counters.data(),
                  .claimed = counters.data() + 1,
                  .total = total.data()};
  run.launch({.block = warp_size, .shared_bytes = pass.light_words * sizeof(Vertex)},
             add_light_ends<sum>, pass);
  run.launch(with_whole_warp(run, pass.heavy_words * sizeof(Vertex)), add_heavy_ends<sum>, pass);
  return total.read();
}

}  // namespace

Wide count_4_cycles(const GpuScene& scene) { return sum_over_wedges<Sum::pairs>(scene); }

Wide sum_triangles_on_4_cycles(const GpuScene& scene, const EdgeTriangles& triangles) {
  return sum_over_wedges<Sum::triangles_on_pairs>(scene, triangles.data());
}

Wide sum_edges_at_4_cycles(const GpuScene& scene) {
  return sum_over_wedges<Sum::twice_edges_at_pairs>(scene) / 2;
}

Wide count_k23(const GpuScene& scene) { return sum_over_wedges<Sum::triples>(scene); }

Wide count_diamond_wedges(const GpuScene& scene) {
  DeviceArray<std::uint32_t> memory;
  const BitRows rows = make_bit_rows(*scene.run, scene, memory);
  return sum_over_wedges<Sum::triples_with_edge>(scene, nullptr, rows);
}

}  // namespace ksweep::graph::subgraphs
