// Builds the layout of slabs.hpp on the GPU. It moves and indexes lists, and compares none.
#include "slabs.hpp"

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph::triangles {
namespace {

constexpr unsigned segments_per_task = 1024;
constexpr unsigned fewest_heavy_segments = 128;
// With fewer look-ups for each edge than this, merging the lists costs less than a slab.
constexpr std::uint64_t fewest_lookups_per_edge = 8;

__device__ unsigned chunks_for(Vertex ids) { return (ids + ids_per_chunk - 1) / ids_per_chunk; }

// The lists without their vertices below `base`.
struct Remaining {
  Csr earlier;
  Vertex base;

  __device__ VertexList list(Vertex v) const {
    const VertexList all = earlier.neighbours(v);
    const Vertex skipped = all.below(base).size;
    return {all.data + skipped, all.size - skipped};
  }
  __device__ VertexList in_slab(Vertex v) const { return list(v).below(base + slab_width); }
};

Offsets list_offsets(Run& run, const Remaining& lists) {
  return offsets_from_sizes(run, lists.earlier.vertex_count,
                            [=] __device__(Vertex v) { return lists.list(v).size; });
}

bool deserves_slab(Run& run, const Remaining& lists) {
  const Offsets lookups =
      offsets_from_sizes(run, lists.earlier.vertex_count, [=] __device__(Vertex v) {
        const std::uint64_t inside = lists.in_slab(v).size;
        return inside * lists.list(v).size - inside * (inside + 1) / 2;
      });
  return lookups.total > fewest_lookups_per_edge * list_offsets(run, lists).total;
}

DeviceArray<Chunk> pack_chunks(Run& run, const Remaining& lists, const Offsets& chunk_offsets) {
  DeviceArray<Chunk> chunks(chunk_offsets.total);
  auto* ids = reinterpret_cast<std::uint16_t*>(chunks.data());
  const Csr owners{chunk_offsets.starts.data(), nullptr, lists.earlier.vertex_count, chunks.size()};
  visit_arcs(run, owners, [=] __device__(Vertex v, EdgeIndex chunk) {
    const VertexList list = lists.in_slab(v);
    for (unsigned i = 0; i < ids_per_chunk; ++i) {
      const Vertex place = (chunk - owners.offsets[v]) * ids_per_chunk + i;
      ids[chunk * ids_per_chunk + i] = place < list.size ? list[place] - lists.base : padding_id;
    }
  });
  return chunks;
}

// For each arc of `later`, from v to u: the chunks of u's list that hold the ids before v.
DeviceArray<Segment> find_segments(Run& run, const Csr& later, Vertex base, const Chunk* chunks,
                                   const std::uint64_t* first_chunk) {
  DeviceArray<Segment> segments(later.arc_count);
  const auto* ids = reinterpret_cast<const std::uint16_t*>(chunks);
  visit_arcs(run, later, [=, segment = segments.data()] __device__(Vertex v, EdgeIndex arc) {
    if (v < base) return;
    const Vertex u = later.targets[arc];
    const auto first = static_cast<std::uint32_t>(first_chunk[u]);
    const auto padded_size = static_cast<Vertex>(first_chunk[u + 1] - first) * ids_per_chunk;
    const auto bound = static_cast<std::uint16_t>(min(v - base, padding_id));
    segment[arc] = {
        first, chunks_for(count_below(ids + first_chunk[u] * ids_per_chunk, padded_size, bound))};
  });
  return segments;
}

DeviceArray<Task> make_tasks(Run& run, const Csr& later, const std::uint64_t* first_chunk,
                             bool heavy) {
  const Offsets offsets = offsets_from_sizes(run, later.vertex_count, [=] __device__(Vertex v) {
    const Vertex segments = later.degree(v);
    const bool is_wanted =
        first_chunk[v] != first_chunk[v + 1] && (segments >= fewest_heavy_segments) == heavy;
    return is_wanted ? (segments + segments_per_task - 1) / segments_per_task : 0;
  });
  DeviceArray<Task> tasks(offsets.total);
  const Csr owners{offsets.starts.data(), nullptr, later.vertex_count, offsets.total};
  visit_arcs(run, owners, [=, task = tasks.data()] __device__(Vertex v, EdgeIndex index) {
    const Vertex done = (index - owners.offsets[v]) * segments_per_task;
    task[index] = {{static_cast<std::uint32_t>(first_chunk[v]),
                    static_cast<std::uint32_t>(first_chunk[v + 1] - first_chunk[v])},
                   later.offsets[v] + done,
                   min(later.degree(v) - done, unsigned{segments_per_task})};
  });
  return tasks;
}

Offsets chunk_offsets_of(Run& run, const Remaining& lists) {
  return offsets_from_sizes(run, lists.earlier.vertex_count,
                            [=] __device__(Vertex v) { return chunks_for(lists.in_slab(v).size); });
}

Slab make_slab(Run& run, const Remaining& lists, const Csr& later, const Offsets& chunk_offsets) {
  const std::uint64_t* first_chunk = chunk_offsets.starts.data();
  Slab slab;
  slab.chunks = pack_chunks(run, lists, chunk_offsets);
  slab.segments = find_segments(run, later, lists.base, slab.chunks.data(), first_chunk);
  slab.heavy_tasks = make_tasks(run, later, first_chunk, true);
  slab.light_tasks = make_tasks(run, later, first_chunk, false);
  return slab;
}

void copy_rest(Run& run, const Remaining& lists, SlabbedGraph& graph) {
  Offsets offsets = list_offsets(run, lists);
  graph.rest = {std::move(offsets.starts), DeviceArray<Vertex>(offsets.total)};
  graph.rest_sources = DeviceArray<Vertex>(offsets.total);
  const Csr rest = graph.rest.view();
  const Csr earlier = lists.earlier;
  Vertex* targets = graph.rest.targets.data();
  Vertex* sources = graph.rest_sources.data();
  visit_arcs(run, rest, [=] __device__(Vertex v, EdgeIndex arc) {
    targets[arc] = earlier.targets[earlier.offsets[v + 1] - (rest.offsets[v + 1] - arc)];
    sources[arc] = v;
  });
}

}  // namespace

SlabbedGraph::SlabbedGraph(Run& run, const SplitLists& graph) {
  Remaining lists{graph.earlier, 0};
  for (; deserves_slab(run, lists); lists.base += slab_width) {
    const Offsets chunk_offsets = chunk_offsets_of(run, lists);
    if (chunk_offsets.total > UINT32_MAX) break;  // more than a Segment can address
    slabs.push_back(make_slab(run, lists, graph.later, chunk_offsets));
  }
  copy_rest(run, lists, *this);
}

}  // namespace ksweep::graph::triangles
