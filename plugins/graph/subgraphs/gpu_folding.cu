// folding.cpp's method on the GPU. A block walks from one root, and keeps the walks' weights in
// hash tables. A root whose walks outgrow them is tried again with larger ones.
#include <ksweep/graph/scratch.hpp>

#include "folding.hpp"
#include "gpu_passes.hpp"
#include "gpu_warps.cuh"

namespace ksweep::graph::subgraphs {
namespace {

// By vertex or by arc. With no values, all are 1.
struct Factors {
  Tally* values = nullptr;

  __device__ Tally operator[](EdgeIndex i) const { return values == nullptr ? 1 : values[i]; }
};

struct Cycle {
  unsigned length = 0;
  bool is_plain = true;
  bool is_wide = false;  // a walk's weight may pass 64 bits
  Factors of_vertex[most_vertices];
  Factors of_arc[2][most_vertices];  // to the next vertex, and to the previous one

  KSWEEP_HOST_DEVICE unsigned tables() const { return is_plain ? length / 2 + 1 : 4; }
};

constexpr unsigned most_tables = 4;

// The roots that are tried with tables of one size.
struct Round {
  GpuScene scene;
  Cycle cycle;
  const Vertex* roots;  // null for all
  std::uint64_t root_count;
  Vertex slots;
  bool is_direct;  // there is a slot for every vertex that a walk can reach
  Vertex *keys, *ends;
  std::uint64_t* sums;
  Vertex* deferred;
  std::uint64_t *deferred_count, *claimed;
  Tally* total;
};

struct WalkState {
  Tally loops[most_vertices + 1];
  Vertex end_counts[most_tables];
  unsigned is_outgrown;
};

// The weight of the walks from a root to each vertex. Every thread of the block must call the
// public members.
class WalkTable {
 public:
  __device__ WalkTable(const Round& round, WalkState& state, Vertex root, unsigned table)
      : round_(round),
        state_(state),
        root_(root),
        table_(table),
        first_((block_in_grid() * round.cycle.tables() + table) * round.slots) {}

  __device__ void start() const {
    clear();
    if (thread_in_block() == 0) add(root_, 1);
    __syncthreads();
  }

  // One step further than `shorter`, to vertices from `least` on.
  __device__ void extend(const WalkTable& shorter, Vertex least, Factors of_end,
                         Factors of_arc) const {
    clear();
    const GpuScene& scene = round_.scene;
    share_in_block(
        scene.targets, shorter.end_count(),
        [&](Vertex i) {
          if (is_outgrown()) return Stretch{};
          const Vertex slot = shorter.end_slot(i);
          Stretch steps = stretch_of(scene, shorter.vertex_at(slot), least, scene.vertex_count);
          steps.tag = slot;
          return steps;
        },
        [&](Vertex to, EdgeIndex arc, std::uint64_t slot) {
          Tally term = shorter.sum_at(slot);
          if (!round_.cycle.is_plain) term *= of_end[shorter.vertex_at(slot)] * of_arc[arc];
          if (term != 0) add(to, term);
        });
    __syncthreads();
  }

  // This thread's part of the pairs of walks with one end.
  __device__ Tally meet(const WalkTable& other, Factors of_end) const {
    const Warp warp;
    Tally sum = 0;
    for (Vertex i = warp.is_spare() ? end_count() : thread_in_block(); i < end_count();
         i += warp.count_in_block() * warp_size) {
      const Vertex end = vertex_at(end_slot(i));
      sum += sum_at(end_slot(i)) * other.sum_of(end) * of_end[end];
    }
    return sum;
  }

  // The same for the pairs with an edge between their ends.
  __device__ Tally meet_across_edges() const {
    const Csr& earlier = round_.scene.earlier;
    Tally sum = 0;
    share_in_block(
        earlier.targets, end_count(),
        [&](Vertex i) {
          Stretch others = stretch_of(earlier, vertex_at(end_slot(i)), root_ + 1, ~Vertex{0});
          others.tag = end_slot(i);
          return others;
        },
        [&](Vertex other, EdgeIndex, std::uint64_t slot) { sum += sum_at(slot) * sum_of(other); });
    return 2 * sum;
  }

  __device__ void clear() const {
    __syncthreads();
    for (const Vertex i : block_stride(end_count())) {
      const std::size_t slot = first_ + end_slot(i);
      round_.keys[slot] = 0;
      if (round_.cycle.is_wide) {
        wide_sums()[slot] = 0;
      } else {
        round_.sums[slot] = 0;
      }
    }
    __syncthreads();
    if (thread_in_block() == 0) state_.end_counts[table_] = 0;
    __syncthreads();
  }

 private:
  __device__ bool is_outgrown() const {
    return !round_.is_direct && atomicOr(&state_.is_outgrown, 0) != 0;
  }
  __device__ Tally* wide_sums() const { return reinterpret_cast<Tally*>(round_.sums); }
  __device__ Vertex end_count() const { return state_.end_counts[table_]; }
  __device__ Vertex end_slot(Vertex i) const { return round_.ends[first_ + i]; }
  __device__ Vertex vertex_at(Vertex slot) const { return round_.keys[first_ + slot] - 1; }
  __device__ Tally sum_at(Vertex slot) const {
    return round_.cycle.is_wide ? wide_sums()[first_ + slot] : round_.sums[first_ + slot];
  }
  __device__ Vertex home_of(Vertex v) const {
    return round_.is_direct ? v - root_ : __umulhi(v * 0x9E3779B1U, round_.slots);
  }
  __device__ Vertex after(Vertex slot) const { return (slot + 1) & (round_.slots - 1); }

  __device__ Tally sum_of(Vertex v) const {
    if (round_.is_direct) return sum_at(v - root_);
    for (Vertex slot = home_of(v);; slot = after(slot)) {
      const Vertex key = round_.keys[first_ + slot];
      if (key == 0 || key == v + 1) return sum_at(slot);
    }
  }

  // A hash table takes no more once it is half full. Each thread may be adding one just then, and
  // the block is far smaller than the table, so a search always ends.
  __device__ void add(Vertex v, Tally amount) const {
    if (is_outgrown()) return;
    Vertex slot = home_of(v);
    for (;; slot = after(slot)) {
      Vertex* key = round_.keys + first_ + slot;
      Vertex held = *static_cast<volatile Vertex*>(key);
      if (held == 0) held = atomicCAS(key, 0, v + 1);
      if (held == v + 1) break;
      if (held != 0) continue;
      const Vertex place = atomicAdd(&state_.end_counts[table_], 1);
      round_.ends[first_ + place] = slot;
      if (!round_.is_direct && place >= round_.slots / 2) atomicOr(&state_.is_outgrown, 1);
      break;
    }
    if (round_.cycle.is_wide) {
      atomic_add_wide(wide_sums() + first_ + slot, amount);
    } else {
      atomic_add(round_.sums + first_ + slot, static_cast<std::uint64_t>(amount));
    }
  }

  const Round& round_;
  WalkState& state_;
  Vertex root_;
  unsigned table_;
  std::size_t first_;
};

// These two return this thread's part of the maps whose earliest vertex is `root`.

__device__ Tally count_closed_walks(const Round& round, WalkState& state, Vertex root) {
  const auto walks = [&](unsigned steps) { return WalkTable(round, state, root, steps); };
  const unsigned length = round.cycle.length;
  for (const unsigned i : block_stride(most_vertices + 1)) state.loops[i] = 0;
  walks(0).start();
  for (unsigned i = 1; i <= length / 2; ++i) walks(i).extend(walks(i - 1), root + 1, {}, {});
  if (state.is_outgrown != 0) return 0;
  for (unsigned steps = 2; steps <= length; ++steps) {
    if (steps + 1 == length) continue;
    const WalkTable half = walks(steps / 2);
    add_from_warp(Warp(), state.loops + steps,
                  steps == length && length % 2 == 1 ? half.meet_across_edges()
                                                     : half.meet(walks(steps - steps / 2), {}));
  }
  __syncthreads();
  return thread_in_block() == 0 ? closed_walks_from(state.loops, length) : 0;
}

// Each of the cycle's vertices is in turn the first to have the earliest image. Two walks leave it,
// one each way round, and meet.
__device__ Tally count_weighted_cycles(const Round& round, WalkState& state, Vertex root) {
  const Cycle& cycle = round.cycle;
  const auto walks = [&](unsigned way, unsigned steps) {
    return WalkTable(round, state, root, way * 2 + steps % 2);
  };
  const auto steps_of = [&](unsigned way) { return (cycle.length + way) / 2; };
  Tally sum = 0;
  for (unsigned place = 0; place < cycle.length; ++place) {
    if (cycle.of_vertex[place][root] == 0) continue;
#pragma unroll 1
    for (unsigned way = 0; way < 2; ++way) {
      walks(way, 0).start();
      for (unsigned step = 0, at = place; step < steps_of(way); ++step) {
        const unsigned next = (at + (way == 0 ? 1 : cycle.length - 1)) % cycle.length;
        walks(way, step + 1)
            .extend(walks(way, step), next < place ? root + 1 : root,
                    step == 0 ? Factors{} : cycle.of_vertex[at], cycle.of_arc[way][at]);
        at = next;
      }
    }
    if (state.is_outgrown != 0) return 0;
    const Factors of_end = cycle.of_vertex[(place + steps_of(0)) % cycle.length];
    sum += cycle.of_vertex[place][root] * walks(0, steps_of(0)).meet(walks(1, steps_of(1)), of_end);
  }
  return sum;
}

__global__ void __launch_bounds__(1024) walk_from_roots(const __grid_constant__ Round round) {
  __shared__ WalkState state;
  if (thread_in_block() == 0) state = {};
  __syncthreads();
  Tally sum = 0;
  for_each_claimed_by_block(round.root_count, round.claimed, [&](std::uint64_t task) {
    const auto root = static_cast<Vertex>(round.roots == nullptr ? task : round.roots[task]);
    if (round.scene.degree(root) == round.scene.earlier.degree(root)) return;
    sum += round.cycle.is_plain ? count_closed_walks(round, state, root)
                                : count_weighted_cycles(round, state, root);
    for (unsigned i = 0; i < round.cycle.tables(); ++i) WalkTable(round, state, root, i).clear();
    if (thread_in_block() == 0 && state.is_outgrown != 0) {
      round.deferred[atomic_add(round.deferred_count, 1)] = root;
      state.is_outgrown = 0;
    }
  });
  add_from_warp(Warp(), round.total, sum);
}

// A large graph's tables are so large that 2 GB would leave most of a large GPU idle.
unsigned blocks_for_tables(unsigned useful, std::size_t bytes_per_block) {
  const unsigned modest = blocks_within_memory(useful, bytes_per_block);
  if (modest == useful) return modest;
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total));
  const std::size_t affordable = std::min(free / 2, total / 8) / bytes_per_block;
  return static_cast<unsigned>(std::clamp<std::size_t>(affordable, modest, useful));
}

Wide count_cycle_maps(const GpuScene& scene, const Cycle& cycle) {
  Run& run = *scene.run;
  const Totals total(run);
  const DeviceArray<std::uint64_t> counters(2);
  DeviceArray<Vertex> roots;
  std::uint64_t root_count = scene.vertex_count;
  for (std::uint64_t size = 1024; root_count != 0; size *= 32) {
    const bool is_direct = size * 8 >= scene.largest_part;
    const auto slots = static_cast<Vertex>(is_direct ? scene.largest_part : size);
    const std::size_t per_block = std::size_t{slots} * cycle.tables();
    const unsigned sum_words = cycle.is_wide ? 2 : 1;
    Launch launch{.block = std::clamp(std::bit_floor(slots / 64), warp_size, 1024U)};
    const auto useful = static_cast<unsigned>(
        std::min<std::uint64_t>(run.resident_blocks(walk_from_roots, launch), root_count));
    launch.grid = blocks_for_tables(useful, per_block * 8 * (1 + sum_words));
    const DeviceArray<Vertex> keys(per_block * launch.grid.volume());
    const DeviceArray<Vertex> ends(keys.size());
    const DeviceArray<std::uint64_t> sums(keys.size() * sum_words);
    DeviceArray<Vertex> deferred(root_count);
    run.zero(keys);
    run.zero(sums);
    run.zero(counters);
    run.launch(
        launch, walk_from_roots,
        Round{scene, cycle, roots.data(), root_count, slots, is_direct, keys.data(), ends.data(),
              sums.data(), deferred.data(), counters.data(), counters.data() + 1, total.data()});
    root_count = read_element(run, counters.data());
    roots = std::move(deferred);
  }
  return total.read();
}

__global__ void __launch_bounds__(1024)
    weigh_leaves(Csr graph, Factors of_arc, Factors of_leaf, Tally* sums) {
  // A hub's list is shared by many warps.
  const Warp warp;
  for (const std::size_t task : warp.grid_tasks((graph.arc_count + warp_size - 1) / warp_size)) {
    const EdgeIndex arc = task * warp_size + warp.lane();
    const bool is_arc = arc < graph.arc_count;
    const Vertex v = graph.source(is_arc ? arc : graph.arc_count - 1);
    const Tally term = is_arc ? of_arc[arc] * of_leaf[graph.targets[arc]] : 0;
    if (!warp.any(v != warp.broadcast(v))) {
      add_from_warp(warp, sums + v, term);
    } else if (term != 0) {
      atomic_add_wide(sums + v, term);
    }
  }
}

// For the arc from a's image to b's.
__global__ void __launch_bounds__(1024)
    weigh_tips(GpuScene scene, const Vertex* triangles, Factors from_a, Factors from_b,
               Factors of_tip, Tally* sums) {
  const Warp warp;
  for (const std::size_t arc : warp.grid_tasks(scene.arc_count)) {
    const Vertex v = scene.source(arc);
    if (triangles[scene.edge_of(v, arc)] == 0) continue;
    Tally sum = 0;
    for_each_common_arc(warp, scene, v, scene.targets[arc],
                        [&](bool is_common, EdgeIndex near, EdgeIndex far) {
                          if (is_common)
                            sum += from_a[near] * from_b[far] * of_tip[scene.targets[near]];
                        });
    add_from_warp(warp, sums + arc, sum);
  }
}

class GpuFolder {
 public:
  GpuFolder(const GpuScene& scene, const Pattern& pattern)
      : scene_(scene), run_(*scene.run), rest_(pattern) {}

  Wide count() {
    unsigned last = 0;
    while (const std::optional<unsigned> p = next_to_fold(rest_)) {
      last = first_of(rest_.neighbours[*p]);
      size_of(rest_.neighbours[*p]) == 1 ? fold_leaf(*p) : fold_tip(*p);
      rest_.isolate(*p);
      of_vertex_[*p] = {};
      for (unsigned q = 0; q < rest_.size; ++q) {
        of_arc_[*p][q] = {};
        of_arc_[q][*p] = {};
      }
    }
    if (rest_.edge_count() != 0) return count_cycle_maps(scene_, cycle_from(last));
    const Tally* maps = of_vertex_[last].data();
    return wide_sum_over(run_, scene_.vertex_count, [=] __device__(Vertex v) { return maps[v]; });
  }

  void fold_leaf(unsigned leaf) {
    const unsigned stem = first_of(rest_.neighbours[leaf]);
    DeviceArray<Tally> sums(scene_.vertex_count);
    run_.zero(sums);
    run_.launch(with_whole_warp(run_), weigh_leaves, Csr(scene_),
                Factors{of_arc_[stem][leaf].data()}, Factors{of_vertex_[leaf].data()}, sums);
    multiply(of_vertex_[stem], std::move(sums));
  }

  void fold_tip(unsigned tip) {
    const unsigned a = first_of(rest_.neighbours[tip]);
    const unsigned b = last_of(rest_.neighbours[tip]);
    const Factors from_a{of_arc_[a][tip].data()};
    const Factors from_b{of_arc_[b][tip].data()};
    const Factors of_tip{of_vertex_[tip].data()};
    const bool is_plain =
        from_a.values == nullptr && from_b.values == nullptr && of_tip.values == nullptr;
    if (triangles_.size() == 0) triangles_ = count_edge_triangles(scene_);
    DeviceArray<Tally> forward(scene_.arc_count);
    DeviceArray<Tally> backward(scene_.arc_count);
    if (!is_plain) {
      run_.zero(forward);
      run_.launch(with_whole_warp(run_), weigh_tips, scene_, triangles_, from_a, from_b, of_tip,
                  forward);
    }
    visit_arcs(run_, scene_,
               [=, scene = scene_, counts = triangles_.data(), there = forward.data(),
                back = backward.data()] __device__(Vertex v, EdgeIndex arc) {
                 const Vertex other = scene.targets[arc];
                 if (is_plain) there[arc] = counts[scene.edge_of(v, arc)];
                 back[scene.offsets[other] + scene.neighbours(other).below(v).size] = there[arc];
               });
    multiply(of_arc_[a][b], std::move(forward));
    multiply(of_arc_[b][a], std::move(backward));
  }

  void multiply(DeviceArray<Tally>& weights, DeviceArray<Tally> factors) {
    if (weights.size() != 0) {
      visit_indices(run_, factors.size(),
                    [old = weights.data(), products = factors.data()] __device__(std::size_t i) {
                      products[i] *= old[i];
                    });
    }
    weights = std::move(factors);
  }

 private:
  Cycle cycle_from(unsigned any) const {
    const std::vector<unsigned> order = cycle_through(rest_, any);
    const auto length = static_cast<unsigned>(order.size());
    Cycle cycle{length, length == rest_.size,
                most_maps_on_gpu(run_, scene_, rest_.size, 0x1p33) >= 0x1p63};
    for (unsigned i = 0; i < length; ++i) {
      cycle.of_vertex[i] = {of_vertex_[order[i]].data()};
      cycle.of_arc[0][i] = {of_arc_[order[i]][order[(i + 1) % length]].data()};
      cycle.of_arc[1][i] = {of_arc_[order[i]][order[(i + length - 1) % length]].data()};
    }
    return cycle;
  }

  const GpuScene& scene_;
  Run& run_;
  Pattern rest_;
  EdgeTriangles triangles_;
  DeviceArray<Tally> of_vertex_[most_vertices];
  DeviceArray<Tally> of_arc_[most_vertices][most_vertices];  // by the arc from a's image to b's
};

}  // namespace

double most_maps_on_gpu(Run& run, const Csr& graph, unsigned size, double unit) {
  const std::uint64_t units = sum_over(run, graph.vertex_count, [=] __device__(Vertex v) {
    double maps = 1 / unit;
    for (unsigned leaf = 1; leaf < size; ++leaf) maps *= graph.degree(v);
    return static_cast<std::uint64_t>(ceil(min(maps, 0x1p31)));
  });
  return static_cast<double>(units) * unit;
}

Wide count_maps_by_folding(const GpuScene& scene, const Pattern& pattern) {
  return GpuFolder(scene, pattern).count();
}

// Any other closed walk of five steps goes round a triangle, and there and back along one edge.
Wide count_5_cycles(const GpuScene& scene) {
  const EdgeTriangles triangles = count_edge_triangles(scene);
  return count_cycle_maps(scene, {.length = 5}) / 10 -
         sum_vertex_terms(scene, Motif::tailed_triangle, &triangles) -
         count_fringe_maps(scene, {.tips = 1}, &triangles) / 2;
}

}  // namespace ksweep::graph::subgraphs
