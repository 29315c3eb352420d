// Passes over the triangles and cliques. Each is found at its last vertex, by looking up the pairs
// of that one's earlier neighbours.
#include <cmath>
#include <ksweep/graph/scratch.hpp>

#include "gpu_passes.hpp"
#include "gpu_warps.cuh"

namespace ksweep::graph::subgraphs {
namespace {

constexpr EdgeIndex no_edge = ~EdgeIndex{0};

// 32 possible earlier neighbours of one vertex, and the edge to the first that is one.
struct alignas(8) Cell {
  std::uint32_t bits, first_edge;

  __device__ bool has(Vertex v) const { return (bits & 1U << v % 32) != 0; }
  __device__ std::uint32_t edge_to(Vertex v) const {
    return first_edge + __popc(bits & ((1U << v % 32) - 1));
  }
};

// Most lookups are among the first vertices, which have a matrix of cells. Only its lower half is
// written or read.
struct EdgeFinder {
  Csr earlier;
  Cell* cells;
  Vertex rows, pitch;

  __device__ Cell& cell(Vertex row, Vertex first) const { return cells[row * pitch + first / 32]; }

  __device__ EdgeIndex search(Vertex second, Vertex first) const {
    const VertexList list = earlier.neighbours(second);
    const Vertex place = list.below(first).size;
    return place < list.size && list[place] == first ? earlier.offsets[second] + place : no_edge;
  }
  __device__ EdgeIndex find(Vertex second, Vertex first) const {
    if (second >= rows) return search(second, first);
    const Cell found = cell(second, first);
    return found.has(first) ? found.edge_to(first) : no_edge;
  }
};

__global__ void fill_cells(EdgeFinder finder) {
  const Warp warp;
  for (const std::size_t row : warp.grid_tasks(finder.rows)) {
    for (const Vertex i : warp.share(row / 32 + 1)) finder.cell(row, i * 32) = {};
    warp.sync();
    const VertexList list = finder.earlier.neighbours(row);
    for (const Vertex i : warp.share(list.size)) {
      Cell& cell = finder.cell(row, list[i]);
      atomicOr(&cell.bits, 1U << list[i] % 32);
      if (i == 0 || list[i - 1] / 32 != list[i] / 32)
        cell.first_edge = finder.earlier.offsets[row] + i;
    }
  }
}

class EdgeMatrix {
 public:
  explicit EdgeMatrix(const GpuScene& scene)
      : earlier_(scene.earlier),
        rows_(rows_for(scene)),
        cells_(std::size_t{rows_} * (rows_ / 32 + 1)) {
    if (rows_ != 0) scene.run->launch({.block = 256}, fill_cells, finder());
  }

  EdgeFinder finder() const { return {earlier_, cells_.data(), rows_, rows_ / 32 + 1}; }

 private:
  // About 16 bytes an edge, and at most 530 MB.
  static Vertex rows_for(const GpuScene& scene) {
    if (scene.parts != nullptr) return 0;
    const double rows = 8 * std::sqrt(static_cast<double>(scene.earlier.arc_count));
    return std::min(scene.earlier.vertex_count, static_cast<Vertex>(std::min(rows, 46000.0)));
  }

  Csr earlier_;
  Vertex rows_;
  DeviceArray<Cell> cells_;
};

// A lane holds the edge from a triangle's last vertex to its first, and tries each middle. It goes
// from the list's end, so that the lanes of one list read the same row together.
struct Fan {
  Vertex last = 0, first = 0;
  EdgeIndex to_first, end = 0;
  int middles = 0;

  __device__ Fan(const Warp& warp, const Csr& earlier, std::size_t task)
      : to_first(task * warp_size + warp.lane()) {
    if (to_first >= earlier.arc_count) return;
    last = earlier.source(to_first);
    first = earlier.targets[to_first];
    end = earlier.offsets[last + 1];
    middles = static_cast<int>(end - 1 - to_first);
  }

  // Calls visit(i, is_triangle, base) in all lanes. The edge to the middle is the ith from the
  // list's end, and `base` is that from the middle to the first.
  template <class Visit>
  __device__ void close(const Warp& warp, const EdgeFinder& finder, Visit visit) const {
    constexpr int at_once = 4;
    const Vertex* back = finder.earlier.targets + end - 1;
    int done = 0;
    for (;; ++done) {
      const Vertex middle = done < middles ? back[-done] : 0;
      if (!warp.any(done < middles && middle >= finder.rows)) break;
      const EdgeIndex base = done < middles ? finder.find(middle, first) : no_edge;
      visit(done, base != no_edge, base);
    }
    for (; warp.any(done < middles); done += at_once) {
      Cell cells[at_once] = {};
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        if (done + i < middles) cells[i] = finder.cell((back - done)[-i], first);
      }
#pragma unroll
      for (int i = 0; i < at_once; ++i)
        visit(done + i, cells[i].has(first), cells[i].edge_to(first));
    }
  }
};

// Calls visit(fan) for each 32 edges. Warps claim them, a few dozen times each at most.
template <class Visit>
__device__ void for_each_fan(const Warp& warp, const Csr& earlier, std::uint64_t* claimed,
                             Visit visit) {
  if (warp.is_spare()) return;
  const std::size_t tasks = (earlier.arc_count + warp_size - 1) / warp_size;
  const std::size_t at_once = tasks / (warp.count_in_grid() * 32) + 1;
  for (std::size_t first = warp.index_in_grid() * at_once; first < tasks;) {
    const std::uint64_t claim = warp.is_leader() ? atomic_add(claimed, 1) : 0;
    for (std::size_t task = first; task < first + at_once && task < tasks; ++task)
      visit(Fan(warp, earlier, task));
    first = (warp.count_in_grid() + warp.broadcast(claim)) * at_once;
  }
}

__global__ void __launch_bounds__(1024)
    credit_edges(EdgeFinder finder, std::uint64_t* claimed, Vertex* counts) {
  const Warp warp;
  for_each_fan(warp, finder.earlier, claimed, [&](const Fan& fan) {
    // A list's first lane speaks for all its lanes.
    const bool leads = warp.is_leader() || fan.to_first == finder.earlier.offsets[fan.last];
    const unsigned led = leads ? (~0U >> (31 - min(fan.middles, 31))) << warp.lane() : 0;
    Vertex own = 0;
    Vertex* back = counts + fan.end - 1;
    fan.close(warp, finder, [&](int i, bool is_triangle, EdgeIndex base) {
      const unsigned found = warp.ballot(is_triangle) & led;
      if (found != 0) atomicAdd(back - i, __popc(found));
      if (!is_triangle) return;
      atomicAdd(counts + base, 1);
      ++own;
    });
    if (own != 0) atomicAdd(counts + fan.to_first, own);
  });
}

__global__ void __launch_bounds__(1024)
    weigh_corners(EdgeFinder finder, std::uint64_t* claimed, Csr graph, const Vertex* triangles,
                  Tally* totals) {
  const Warp warp;
  CornerSums sums;
  for_each_fan(warp, finder.earlier, claimed, [&](const Fan& fan) {
    fan.close(warp, finder, [&](int i, bool is_triangle, EdgeIndex base) {
      if (!is_triangle) return;
      const EdgeIndex to_middle = fan.end - 1 - i;
      const Vertex middle = finder.earlier.targets[to_middle];
      sums += terms_at_triangle({graph.degree(fan.first), triangles[to_middle]},
                                {graph.degree(middle), triangles[fan.to_first]},
                                {graph.degree(fan.last), triangles[base]});
    });
  });
  add_from_warp(warp, totals, sums.tips_with_tails);
  add_from_warp(warp, totals + 1, sums.both_sides);
}

// The lower half of the bit matrix of one vertex's earlier neighbours, a column of words at a time.
struct Neighbours {
  std::uint32_t* words;
  Vertex size;

  __device__ std::uint32_t& word(Vertex row, unsigned w) const {
    return words[std::size_t{w} * size + row];
  }

  // The ways to add `more` members before the `chosen` rows, which fall.
  template <unsigned more, class... Rows>
  __device__ std::uint64_t count(Vertex least, Rows... chosen) const {
    std::uint64_t sum = 0;
#pragma unroll 1
    for (unsigned w = 0; w * 32 < least; ++w) {
      std::uint32_t common = (word(least, w) & ... & word(chosen, w));
      if constexpr (more == 1) {
        sum += __popc(common);
      } else {
        for (; common != 0; common &= common - 1)
          sum += count<more - 1>(w * 32 + __ffs(static_cast<int>(common)) - 1, least, chosen...);
      }
    }
    return sum;
  }
};

__global__ void list_cliques(EdgeFinder finder, unsigned size, std::uint32_t* memory,
                             std::size_t words_per_block, Tally* total) {
  const Warp warp;
  Tally sum = 0;
  for (std::size_t last = block_in_grid(); last < finder.earlier.vertex_count;
       last += blocks_per_grid()) {
    const VertexList list = finder.earlier.neighbours(last);
    if (list.size < size - 1) continue;
    const Neighbours matrix{memory + block_in_grid() * words_per_block, list.size};
    for (const Vertex i : warp.block_tasks(list.size)) {
      for (Vertex first = 0; first < i; first += warp_size) {
        const Vertex j = first + warp.lane();
        const unsigned found = warp.ballot(j < i && finder.find(list[i], list[j]) != no_edge);
        if (warp.is_leader()) matrix.word(i, first / 32) = found;
      }
    }
    __syncthreads();
    for (const Vertex i : warp.block_tasks(list.size)) {
      for (const Vertex j : warp.share(i)) {
        if ((matrix.word(i, j / 32) >> j % 32 & 1) == 0) continue;
        sum += size == 4   ? matrix.count<1>(j, i)
               : size == 5 ? matrix.count<2>(j, i)
               : size == 6 ? matrix.count<3>(j, i)
                           : matrix.count<4>(j, i);
      }
    }
    __syncthreads();
  }
  add_from_warp(warp, total, sum);
}

}  // namespace

EdgeTriangles count_edge_triangles(const GpuScene& scene) {
  const EdgeMatrix matrix(scene);
  EdgeTriangles counts(scene.earlier.arc_count);
  scene.run->zero(counts);
  const DeviceArray<std::uint64_t> claimed(1);
  scene.run->zero(claimed);
  scene.run->launch(with_whole_warp(*scene.run), credit_edges, matrix.finder(), claimed, counts);
  return counts;
}

Wide count_triangles(const GpuScene& scene) {
  const EdgeTriangles triangles = count_edge_triangles(scene);
  return count_fringe_maps(scene, {.tips = 1}, &triangles) / 6;
}

Wide count_fringe_maps(const GpuScene& scene, Fringe fringe, const EdgeTriangles* triangles) {
  const Vertex* counts = triangles == nullptr ? nullptr : triangles->data();
  return wide_sum_over(*scene.run, scene.earlier.arc_count, [=] __device__(EdgeIndex edge) {
    const Vertex t = counts == nullptr ? 0 : counts[edge];
    if (t < fringe.tips) return Wide{0};
    if (!fringe.reads_degrees()) return fringe.maps(0, 0, t);
    return fringe.maps(scene.degree(scene.earlier.source(edge)),
                       scene.degree(scene.earlier.targets[edge]), t);
  });
}

Wide sum_vertex_terms(const GpuScene& scene, Motif motif, const EdgeTriangles* triangles) {
  Run& run = *scene.run;
  const DeviceArray<std::uint64_t> sums(std::size_t{2} * scene.vertex_count);
  run.zero(sums);
  std::uint64_t* wedges = sums.data();
  std::uint64_t* twice = wedges + scene.vertex_count;
  const Vertex* counts = triangles == nullptr ? nullptr : triangles->data();
  const bool has_wedges = reads_wedges(motif);
  if (has_wedges || counts != nullptr) {
    visit_arcs(run, scene.earlier, [=] __device__(Vertex v, EdgeIndex edge) {
      const Vertex other = scene.earlier.targets[edge];
      if (has_wedges) {
        atomic_add(wedges + v, scene.degree(other) - 1);
        atomic_add(wedges + other, scene.degree(v) - 1);
      }
      if (counts != nullptr && counts[edge] != 0) {
        atomic_add(twice + v, counts[edge]);
        atomic_add(twice + other, counts[edge]);
      }
    });
  }
  return wide_sum_over(run, scene.vertex_count, [=] __device__(Vertex v) {
    return term_at_vertex(motif, {scene.degree(v), wedges[v], twice[v] / 2, scene.part_of(v).size});
  });
}

CornerSums sum_over_corners(const GpuScene& scene, const EdgeTriangles& triangles) {
  const EdgeMatrix matrix(scene);
  const Totals totals(*scene.run, 2);
  const DeviceArray<std::uint64_t> claimed(1);
  scene.run->zero(claimed);
  scene.run->launch(with_whole_warp(*scene.run), weigh_corners, matrix.finder(), claimed,
                    Csr(scene), triangles, totals.data());
  return {totals.read(0), totals.read(1)};
}

Wide count_cliques(const GpuScene& scene, unsigned size) {
  Run& run = *scene.run;
  const EdgeMatrix matrix(scene);
  const std::size_t longest = largest_degree(run, scene.earlier);
  const std::size_t words = longest * ((longest + 31) / 32);
  Launch launch{.block = longest > 128 ? 256 : 64};
  launch.grid = blocks_within_memory(run.resident_blocks(list_cliques, launch), words * 4);
  const DeviceArray<std::uint32_t> memory(words * launch.grid.volume());
  const Totals total(run);
  run.launch(launch, list_cliques, matrix.finder(), size, memory, words, total.data());
  return total.read();
}

}  // namespace ksweep::graph::subgraphs
