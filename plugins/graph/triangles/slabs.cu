// Builds the layout of slabs.cuh on the GPU. It moves and indexes lists, and compares none.
//
// A pass over the vertices plans a slab, and one over the arcs fills it. An arc from u to v knows
// its place in u's list, which is where v's segment of that list ends. One sort then brings each
// vertex's segments together.
#include "slabs.cuh"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph::triangles {
namespace {

// A team's four chunks then lie in one cache line.
constexpr unsigned list_alignment = 4;
// With fewer look-ups for each edge than this, merging the lists costs less than a slab.
constexpr double fewest_lookups_per_edge = 8;
// Building a slab takes about as long as merging does for this many look-ups, and for each edge.
constexpr double lookups_per_build = 6e7, lookups_per_built_edge = 8;
// A head grows by four chunks, one for each lane of a team, while they replace this many ids.
constexpr Vertex head_step = 4 * bits_per_chunk;
constexpr Vertex fewest_ids_per_step = 16;
// Fewer chunks than this stay in the L2 cache, in whatever order the tasks come.
constexpr std::size_t fewest_chunks_to_order_tasks = 1 << 19;

__device__ std::uint16_t chunks_for(Vertex count, Vertex per_chunk) {
  return (count + per_chunk - 1) / per_chunk;
}

// What each vertex needs some of. The plan has a row of counts for each, and then their prefix
// sums.
enum Need : unsigned { rest_arcs, list_chunks, later_arcs, lone_pairs, block_tasks, need_count };

// A vertex's list in the slab.
struct alignas(8) Part {
  std::uint16_t bit_chunks, id_chunks;
  std::uint16_t in_head, in_slab;  // of its entries
};

struct Plan {
  Csr earlier;
  DegreeOrder order;
  Csr lists;  // what the slabs before this one have left of `earlier`
  Vertex base;
  // A small graph needs small tasks to fill the GPU, and has too few pairs to pay for their launch.
  Vertex segments_per_task = std::clamp<EdgeIndex>(earlier.arc_count / 4096, 64, 1024);
  Vertex fewest_task_segments = earlier.arc_count < 1U << 20 ? 0 : 12;
  Part* list_parts = nullptr;
  std::uint64_t* rows = nullptr;

  KSWEEP_HOST_DEVICE std::uint64_t* row(unsigned need) const {
    return rows + need * (lists.vertex_count + std::size_t{1});
  }
  __device__ std::uint64_t start(Need need, Vertex v) const { return row(need)[v] - row(need)[0]; }
  __device__ Vertex count(Need need, Vertex v) const { return row(need)[v + 1] - row(need)[v]; }
  __device__ Segment whole(Vertex v) const {
    const Part part = list_parts[v];
    return {static_cast<std::uint32_t>(start(list_chunks, v)), part.bit_chunks, part.id_chunks};
  }

  __device__ Part part_of(VertexList list) const {
    const bool is_inside = list.size == 0 || list[list.size - 1] - base < slab_width;
    const Vertex in_slab = is_inside ? list.size : list.below(base + slab_width).size;
    VertexList ids = list.first(in_slab);
    Vertex head = 0;
    while (ids.size >= fewest_ids_per_step &&
           ids[fewest_ids_per_step - 1] - base < head + head_step) {
      head += head_step;
      ids = ids.from(base + head);
    }
    return {chunks_for(head, bits_per_chunk), chunks_for(ids.size, ids_per_chunk),
            static_cast<std::uint16_t>(in_slab - ids.size), static_cast<std::uint16_t>(in_slab)};
  }
};

// The totals of the needs, and then these.
enum Measure : unsigned { slab_lookups = need_count, rest_lookups, measure_count };
using Totals = Tally<measure_count>;

Totals count_needs(Run& run, const Plan& plan) {
  const Vertex count = plan.lists.vertex_count;
  return tally_over<measure_count>(
      run, count + std::size_t{1}, [=] __device__(Vertex v, Totals & own) {
        std::uint64_t needs[need_count] = {};
        if (v < count) {
          const VertexList list = plan.lists.neighbours(v);
          const Part part = plan.part_of(list);
          plan.list_parts[v] = part;
          const Vertex later = v >= plan.base ? plan.order.degrees[v] - plan.earlier.degree(v) : 0;
          const Vertex wanted = part.in_slab > 0 ? later : 0;
          const bool is_paired = part.in_head == 0 && later < plan.fewest_task_segments;
          const std::uint64_t inside = part.in_slab;
          const std::uint64_t beyond = list.size - inside;
          needs[rest_arcs] = beyond;
          needs[list_chunks] =
              chunks_for(part.bit_chunks + part.id_chunks, list_alignment) * list_alignment;
          needs[lone_pairs] = is_paired ? wanted : 0;
          needs[later_arcs] = later;
          needs[block_tasks] =
              is_paired ? 0 : (wanted + plan.segments_per_task - 1) / plan.segments_per_task;
          own.sums[slab_lookups] += inside * (inside - 1) / 2 + inside * beyond;
          own.sums[rest_lookups] += beyond * (beyond - 1) / 2;
        }
#pragma unroll
        for (unsigned need = 0; need < need_count; ++need) {
          plan.row(need)[v] = needs[need];
          own.sums[need] += needs[need];
        }
      });
}

// A high guess, which saves a small graph the wait for a plan that it will not use. The first term
// is for even degrees, and the second for a core with a sixth of a complete graph's look-ups.
double likely_lookups(const Csr& earlier) {
  const auto edges = static_cast<double>(earlier.arc_count);
  return std::max(edges * edges / (1.5 * earlier.vertex_count + 1), std::pow(edges, 1.5) / 12);
}

bool repays_slab(double lookups, EdgeIndex arcs, std::uint64_t reuse) {
  const auto edges = static_cast<double>(arcs);
  return lookups > fewest_lookups_per_edge * edges &&
         lookups * static_cast<double>(reuse) > lookups_per_build + lookups_per_built_edge * edges;
}

// An arc from u to v gets the segment of u's list before v, with v as its key. The arcs within the
// slab come first, since their keys need only 16 bits.
struct Filling {
  Chunk* chunks;  // zero at first
  std::uint16_t* slab_keys;
  Vertex* rest_keys;
  Segment* segments;
  EdgeIndex arcs_in_slab;
  Vertex *rest_targets, *rest_sources;
};

// A team's ids rise. Atomics on one word take turns, so a warp first combines each word's bits.
template <unsigned lanes>
__device__ void set_bits(unsigned* words, Vertex id, bool is_wanted) {
  const unsigned word = id / 32;
  unsigned bits = is_wanted ? bit_for(id) : 0;
  if constexpr (lanes == 32) {
    for (unsigned distance = 1; distance < lanes; distance *= 2) {
      const unsigned others = __shfl_down_sync(~0U, bits, distance);
      if (__shfl_down_sync(~0U, word, distance) == word) bits |= others;
    }
    if (__shfl_up_sync(~0U, word, 1) == word && threadIdx.x % lanes > 0) return;
  }
  if (is_wanted) atomicOr(words + word, bits);
}

__global__ void __launch_bounds__(256) fill_slab(Plan plan, Filling to) {
  for_each_place(plan.order, 0, [&](auto lanes, Vertex u, bool exists) {
    constexpr unsigned size = decltype(lanes)::value;
    const VertexList list = exists ? plan.lists.neighbours(u) : VertexList{};
    if (list.size == 0) return;
    const Part part = plan.list_parts[u];
    const Segment whole = plan.whole(u);
    const EdgeIndex first_in_rest = plan.row(rest_arcs)[u];
    const EdgeIndex first_in_slab = plan.lists.offsets[u] - first_in_rest;
    auto* head = reinterpret_cast<unsigned*>(to.chunks + whole.first);
    auto* ids = reinterpret_cast<std::uint16_t*>(to.chunks + whole.first + whole.bit_chunks);
    const unsigned lane = threadIdx.x % size;
    const auto store = [&](Vertex i, Vertex id) {
      Segment segment = whole;
      EdgeIndex arc = first_in_slab + i;
      if (i < part.in_head) {
        segment = {whole.first, chunks_for(id, bits_per_chunk), 0};
      } else if (i < part.in_slab) {
        ids[i - part.in_head] = static_cast<std::uint16_t>(id);
        segment.id_chunks = chunks_for(i - part.in_head, ids_per_chunk);
      } else {
        arc = first_in_rest + (i - part.in_slab);
        to.rest_targets[arc] = plan.base + id;
        to.rest_sources[arc] = u;
        to.rest_keys[arc] = id;
        arc += to.arcs_in_slab;
      }
      if (i < part.in_slab) to.slab_keys[arc] = static_cast<std::uint16_t>(id);
      to.segments[arc] = segment;
    };
    constexpr unsigned batch = 4;  // loads in flight
    for (Vertex first = 0; first < list.size; first += batch * size) {
      Vertex entries[batch];
#pragma unroll
      for (unsigned step = 0; step < batch; ++step) {
        const Vertex i = first + step * size + lane;
        entries[step] = i < list.size ? __ldcs(list.data + i) : 0;
      }
#pragma unroll
      for (unsigned step = 0; step < batch; ++step) {
        const Vertex i = first + step * size + lane;
        const Vertex id = entries[step] - plan.base;
        if (i - lane < part.in_head) set_bits<size>(head, id, i < part.in_head);
        if (i < list.size) store(i, id);
      }
    }
    const Vertex id_count = part.in_slab - part.in_head;
    for (Vertex i = id_count + lane; i < part.id_chunks * ids_per_chunk; i += size) {
      ids[i] = padding_id;
    }
  });
}

DeviceArray<Pair> make_pairs(Run& run, const Plan& plan, std::size_t count,
                             const Segment* segments) {
  DeviceArray<Pair> pairs(count);
  if (count == 0) return pairs;
  visit_indices(run, plan.lists.vertex_count, [=, pair = pairs.data()] __device__(Vertex v) {
    const Vertex own_count = plan.count(lone_pairs, v);
    if (own_count == 0) return;
    const Segment own = plan.whole(v);
    const Segment* others = segments + plan.start(later_arcs, v);
    Pair* to = pair + plan.start(lone_pairs, v);
    for (Vertex i = 0; i < own_count; ++i) to[i] = {own, others[i]};
  });
  return pairs;
}

// The hubs' tasks come first, by how far along their vertex's segments they are: those that run at
// the same time then read the same lists, and find them in the L2 cache.
DeviceArray<Task> make_tasks(Run& run, const Plan& plan, const Totals& totals) {
  auto keys = tabulate<std::uint64_t>(run, totals.sums[block_tasks], [=] __device__(std::size_t i) {
    const std::uint64_t* starts = plan.row(block_tasks);
    const Vertex v = count_below(starts + 1, plan.lists.vertex_count, starts[0] + i + 1);
    const std::uint64_t own = i - plan.start(block_tasks, v);
    const std::uint64_t count = plan.count(block_tasks, v);
    return std::uint64_t{v} << 32 | own << 8 | (count > 1 ? (2 * own + 1) * 127 / count : 255);
  });
  if (totals.sums[list_chunks] >= fewest_chunks_to_order_tasks) sort_by_bits(run, keys, 0, 8);
  return tabulate<Task>(run, keys.size(), [=, key = keys.data()] __device__(std::size_t i) {
    const auto v = static_cast<Vertex>(key[i] >> 32);
    const Vertex done = (static_cast<Vertex>(key[i]) >> 8) * plan.segments_per_task;
    return Task{plan.whole(v), plan.start(later_arcs, v) + done,
                min(plan.count(later_arcs, v) - done, plan.segments_per_task)};
  });
}

Slab make_slab(Run& run, const Plan& plan, const Totals& totals, Vertex* rest_targets,
               Vertex* rest_sources) {
  const EdgeIndex arcs = plan.lists.arc_count;
  const EdgeIndex in_slab = arcs - totals.sums[rest_arcs];
  Slab slab{.chunks = DeviceArray<Chunk>(totals.sums[list_chunks]),
            .segments = DeviceArray<Segment>(arcs)};
  run.zero(slab.chunks);
  const DeviceArray<std::uint16_t> slab_keys(in_slab);
  const DeviceArray<Vertex> rest_keys(arcs - in_slab);
  run.launch({.block = 256}, fill_slab, plan,
             Filling{slab.chunks.data(), slab_keys.data(), rest_keys.data(), slab.segments.data(),
                     in_slab, rest_targets, rest_sources});
  auto* values = reinterpret_cast<std::uint64_t*>(slab.segments.data());
  const Vertex largest_id = plan.lists.vertex_count - 1 - plan.base;
  sort_by_keys(run, slab_keys.data(), values, in_slab, std::min(largest_id, slab_width));
  sort_by_keys(run, rest_keys.data(), values + in_slab, arcs - in_slab, largest_id);
  slab.tasks = make_tasks(run, plan, totals);
  slab.pairs = make_pairs(run, plan, totals.sums[lone_pairs], slab.segments.data());
  return slab;
}

}  // namespace

SlabbedGraph::SlabbedGraph(Run& run, const OrientedOnGpu& graph, std::uint64_t reuse)
    : rest(graph.earlier) {
  const Vertex count = rest.vertex_count;
  double lookups = likely_lookups(rest);
  for (Vertex base = 0; repays_slab(lookups, rest.arc_count, reuse); base += slab_width) {
    const DeviceArray<Part> list_parts(count);
    DeviceArray<std::uint64_t> rows(need_count * (count + std::size_t{1}));
    Plan plan{graph.earlier, graph.order, rest, base};
    plan.list_parts = list_parts.data();
    plan.rows = rows.data();
    const Totals totals = count_needs(run, plan);
    if (!repays_slab(static_cast<double>(totals.sums[slab_lookups]), rest.arc_count, reuse)) break;
    if (totals.sums[list_chunks] > UINT32_MAX) break;  // more than a Segment can address

    exclusive_sum(run, rows);
    DeviceArray<Vertex> targets(totals.sums[rest_arcs]);
    rest_sources = DeviceArray<Vertex>(targets.size());
    slabs.push_back(make_slab(run, plan, totals, targets.data(), rest_sources.data()));
    rest_offsets = std::move(rows);  // its first row
    rest_targets = std::move(targets);
    rest = {rest_offsets.data(), rest_targets.data(), count, rest_targets.size()};
    lookups = static_cast<double>(totals.sums[rest_lookups]);
  }
  if (slabs.empty() && reuse > 1) rest_sources = arc_sources(run, rest);
}

}  // namespace ksweep::graph::triangles
