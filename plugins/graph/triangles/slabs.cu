// Builds the layout of slabs.hpp on the GPU. It moves and indexes lists, and compares none.
#include "slabs.hpp"

#include <algorithm>
#include <cmath>

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph::triangles {
namespace {

// A team's four chunks then lie in one cache line.
constexpr unsigned list_alignment = 4;
// With fewer look-ups for each edge than this, merging the lists costs less than a slab.
constexpr std::uint64_t fewest_lookups_per_edge = 8;
// Building a slab takes about as long as merging does for this many look-ups, and for each edge.
constexpr double lookups_per_build = 8e7, lookups_per_built_edge = 20;
// A head grows by four chunks, one for each lane of a team, while they replace this many ids.
constexpr Vertex head_step = 4 * bits_per_chunk;
constexpr Vertex fewest_ids_per_step = 16;

__device__ std::uint16_t chunks_for(Vertex count, Vertex per_chunk) {
  return (count + per_chunk - 1) / per_chunk;
}

// The lists without their vertices below `base`.
struct Remaining {
  Csr earlier;
  Vertex base;

  __device__ VertexList list(Vertex v) const { return earlier.neighbours(v).from(base); }
  __device__ VertexList in_slab(Vertex v) const { return list(v).below(base + slab_width); }

  __device__ Segment chunk_counts(Vertex v) const {
    VertexList ids = in_slab(v);
    Vertex head = 0;
    while (ids.below(base + head + head_step).size >= fewest_ids_per_step) {
      head += head_step;
      ids = ids.from(base + head);
    }
    return {0, chunks_for(head, bits_per_chunk), chunks_for(ids.size, ids_per_chunk)};
  }
};

Offsets list_offsets(Run& run, const Remaining& lists) {
  return offsets_from_sizes(run, lists.earlier.vertex_count,
                            [=] __device__(Vertex v) { return lists.list(v).size; });
}

bool deserves_slab(Run& run, const Remaining& lists, std::uint64_t reuse) {
  const Vertex count = lists.earlier.vertex_count;
  const auto edges = static_cast<double>(lists.earlier.arc_count);
  const double fewest_to_pay =
      (lookups_per_build + lookups_per_built_edge * edges) / static_cast<double>(reuse);
  // No list is longer than the root of twice the edges.
  if (edges * std::sqrt(edges) < fewest_to_pay) return false;
  const std::uint64_t lookups = sum_over(run, count, [=] __device__(Vertex v) {
    const std::uint64_t inside = lists.in_slab(v).size;
    return inside * lists.list(v).size - inside * (inside + 1) / 2;
  });
  if (static_cast<double>(lookups) < fewest_to_pay) return false;
  return lookups > fewest_lookups_per_edge * sum_over(run, count, [=] __device__(Vertex v) {
                     return lists.list(v).size;
                   });
}

Offsets chunk_offsets(Run& run, const Remaining& lists) {
  return offsets_from_sizes(run, lists.earlier.vertex_count, [=] __device__(Vertex v) {
    const Segment sizes = lists.chunk_counts(v);
    return chunks_for(sizes.bit_chunks + sizes.id_chunks, list_alignment) * list_alignment;
  });
}

DeviceArray<Segment> whole_lists(Run& run, const Remaining& lists, const Offsets& offsets) {
  const std::uint64_t* first_chunk = offsets.starts.data();
  return tabulate<Segment>(run, lists.earlier.vertex_count, [=] __device__(Vertex v) {
    Segment whole = lists.chunk_counts(v);
    whole.first = static_cast<std::uint32_t>(first_chunk[v]);
    return whole;
  });
}

// The 128 vertices from `first` on.
__device__ Chunk pack_bits(VertexList list, Vertex first) {
  unsigned words[4] = {};
  for (const Vertex v : list.from(first).below(first + bits_per_chunk)) {
    words[(v - first) / 32] |= bit_for(v - first);
  }
  return {words[0], words[1], words[2], words[3]};
}

// The eight entries from `place` on.
__device__ Chunk pack_ids(VertexList list, Vertex place, Vertex base) {
  const auto id = [&](Vertex i) {
    return place + i < list.size ? list[place + i] - base : padding_id;
  };
  const auto pair = [&](Vertex i) { return id(i) | id(i + 1) << 16; };
  return {pair(0), pair(2), pair(4), pair(6)};
}

DeviceArray<Chunk> pack_chunks(Run& run, const Remaining& lists, const Offsets& offsets,
                               const Segment* wholes) {
  return tabulate_pieces<Chunk>(run, offsets, [=] __device__(Vertex v, Vertex chunk) {
    const VertexList list = lists.in_slab(v);
    const Vertex head = wholes[v].bit_chunks;
    return chunk < head ? pack_bits(list, lists.base + chunk * bits_per_chunk)
                        : pack_ids(list.from(lists.base + head * bits_per_chunk),
                                   (chunk - head) * ids_per_chunk, lists.base);
  });
}

// The chunks of a list that hold its ids below `bound`.
__device__ Segment cut(Segment whole, const Chunk* chunks, std::uint16_t bound) {
  if (bound <= whole.bit_chunks * bits_per_chunk) {
    return {whole.first, chunks_for(bound, bits_per_chunk), 0};
  }
  const Vertex below = count_below(ids_of(chunks, whole), whole.id_chunks * ids_per_chunk, bound);
  return {whole.first, whole.bit_chunks, chunks_for(below, ids_per_chunk)};
}

// For each arc of `later`, from v to u: the part of u's list before v.
DeviceArray<Segment> find_segments(Run& run, const Csr& later, Vertex base, const Chunk* chunks,
                                   const Segment* wholes) {
  DeviceArray<Segment> segments(later.arc_count);
  visit_arcs(run, later, [=, segment = segments.data()] __device__(Vertex v, EdgeIndex arc) {
    if (v < base) return;
    segment[arc] = cut(wholes[later.targets[arc]], chunks, min(v - base, padding_id));
  });
  return segments;
}

// How the vertices' segments become tasks. A small graph needs small tasks to fill the GPU, and
// has too few pairs to pay for their launch.
struct TaskSplit {
  Csr later;
  const Segment* wholes;
  Vertex segments_per_task = std::clamp<EdgeIndex>(later.arc_count / 4096, 64, 1024);
  Vertex fewest_task_segments = later.arc_count < 1U << 20 ? 0 : 12;

  __device__ Vertex pairs(Vertex v) const {
    const bool is_paired = wholes[v].bit_chunks == 0 && later.degree(v) < fewest_task_segments;
    return is_paired && wholes[v].id_chunks > 0 ? later.degree(v) : 0;
  }
  __device__ Vertex tasks(Vertex v) const {
    if (wholes[v].bit_chunks + wholes[v].id_chunks == 0 || pairs(v) > 0) return 0;
    return (later.degree(v) + segments_per_task - 1) / segments_per_task;
  }
};

DeviceArray<Pair> make_pairs(Run& run, const TaskSplit& task_split, const Segment* segments) {
  const Offsets offsets = offsets_from_sizes(
      run, task_split.later.vertex_count, [=] __device__(Vertex v) { return task_split.pairs(v); });
  return tabulate_pieces<Pair>(run, offsets, [=] __device__(Vertex v, Vertex i) {
    return Pair{task_split.wholes[v], segments[task_split.later.offsets[v] + i]};
  });
}

// The hubs' tasks come first, by how far along their vertex's segments they are: those that run at
// the same time then read the same lists, and find them in the L2 cache.
DeviceArray<Task> make_tasks(Run& run, const TaskSplit& task_split) {
  const Offsets offsets = offsets_from_sizes(
      run, task_split.later.vertex_count, [=] __device__(Vertex v) { return task_split.tasks(v); });
  const auto by_vertex = tabulate_pieces<Task>(run, offsets, [=] __device__(Vertex v, Vertex i) {
    const Vertex done = i * task_split.segments_per_task;
    return Task{task_split.wholes[v], task_split.later.offsets[v] + done,
                min(task_split.later.degree(v) - done, task_split.segments_per_task)};
  });
  const std::uint64_t* starts = offsets.starts.data();
  auto keys = tabulate_pieces<std::uint64_t>(run, offsets, [=] __device__(Vertex v, Vertex i) {
    const std::uint64_t count = task_split.tasks(v);
    const std::uint64_t along = count > 1 ? (2 * i + 1) * std::uint64_t{0x7FFF} / count : 0xFFFF;
    return (starts[v] + i) << 16 | along;
  });
  sort_by_bits(run, keys, 0, 16);
  return tabulate<Task>(run, keys.size(),
                        [task = by_vertex.data(), key = keys.data()] __device__(std::size_t i) {
                          return task[key[i] >> 16];
                        });
}

Slab make_slab(Run& run, const Remaining& lists, const Csr& later, const Offsets& offsets) {
  const DeviceArray<Segment> wholes = whole_lists(run, lists, offsets);
  Slab slab;
  slab.chunks = pack_chunks(run, lists, offsets, wholes.data());
  slab.segments = find_segments(run, later, lists.base, slab.chunks.data(), wholes.data());
  const TaskSplit task_split{later, wholes.data()};
  slab.tasks = make_tasks(run, task_split);
  slab.pairs = make_pairs(run, task_split, slab.segments.data());
  return slab;
}

DeviceCsr copy_of(Run& run, const Remaining& lists) {
  Offsets offsets = list_offsets(run, lists);
  const Csr earlier = lists.earlier;
  const std::uint64_t* starts = offsets.starts.data();
  auto targets = tabulate_pieces<Vertex>(run, offsets, [=] __device__(Vertex v, Vertex i) {
    return earlier.targets[earlier.offsets[v + 1] - (starts[v + 1] - starts[v]) + i];
  });
  return {std::move(offsets.starts), std::move(targets)};
}

}  // namespace

SlabbedGraph::SlabbedGraph(Run& run, const Csr& earlier, std::uint64_t reuse) : rest(earlier) {
  Remaining lists{earlier, 0};
  DeviceCsr later;
  for (; deserves_slab(run, lists, reuse); lists.base += slab_width) {
    const Offsets offsets = chunk_offsets(run, lists);
    if (offsets.total > UINT32_MAX) break;  // more than a Segment can address
    if (slabs.empty()) later = transposed(run, earlier);
    slabs.push_back(make_slab(run, lists, later.view(), offsets));
  }
  if (!slabs.empty()) {
    shortened = copy_of(run, lists);
    rest = shortened.view();
  }
  rest_sources = arc_sources(run, rest);
}

}  // namespace ksweep::graph::triangles
