// Triangles with a bitmap in shared memory. Each triangle u > v > w is counted at its middle
// vertex: a block holds v's list as a bitmap, as Bisson and Fatica (2017) do, and streams through
// it the part before v of every list that holds v. A team takes a list, 16 bytes a lane.
//
// If few lists hold v, marking costs more than it saves, and a thread compares each with v's.
//
// That finds the triangles whose w lies in a slab (slabs.cuh). The others are among short lists,
// which a thread an edge merges. A small graph, or one whose lists are short as it stands, may get
// no preparation at all.
#include "ksweep/graph/balance.cuh"
#include "ksweep/graph/intersect.hpp"
#include "ksweep/graph/lower_lists.cuh"
#include "slabs.cuh"
#include "triangles.hpp"

namespace ksweep::graph::triangles {
namespace {

// One vertex's list. Every thread of the block must call the functions that change it.
class SharedBitmap {
 public:
  __device__ SharedBitmap() {
    __shared__ Chunk memory[word_count / 4];
    words_ = reinterpret_cast<unsigned*>(memory);
    for (const unsigned i : block_stride(word_count)) words_[i] = 0;
    __syncthreads();
  }

  __device__ void mark(const Chunk* chunks, Segment list) const {
    const auto* head = reinterpret_cast<const unsigned*>(chunks + list.first);
    for (const unsigned i : block_stride(list.bit_chunks * 4U)) words_[i] = head[i];
    const std::uint16_t* ids = ids_of(chunks, list);
    for (const unsigned i : block_stride(list.id_chunks * ids_per_chunk)) {
      if (ids[i] != padding_id) atomicOr(words_ + ids[i] / 32, bit_for(ids[i]));
    }
    __syncthreads();
  }

  __device__ void unmark(const Chunk* chunks, Segment list) const {
    __syncthreads();
    for (const unsigned i : block_stride(list.bit_chunks * 4U)) words_[i] = 0;
    const std::uint16_t* ids = ids_of(chunks, list);
    for (const unsigned i : block_stride(list.id_chunks * ids_per_chunk)) {
      // One writer to a word.
      if (i == 0 || ids[i] / 32 != ids[i - 1] / 32) words_[ids[i] / 32] = 0;
    }
  }

  __device__ unsigned count_bits(const Chunk& bits, unsigned place) const {
    const Chunk marks = reinterpret_cast<const Chunk*>(words_)[place];
    return __popc(bits.x & marks.x) + __popc(bits.y & marks.y) + __popc(bits.z & marks.z) +
           __popc(bits.w & marks.w);
  }

  __device__ unsigned count_ids(const Chunk& ids) const {
    unsigned count = 0;
    for (const unsigned pair : {ids.x, ids.y, ids.z, ids.w}) {
      count += bit_at(pair & 0xFFFF) + bit_at(pair >> 16);
    }
    return count;
  }

 private:
  static constexpr unsigned word_count = (padding_id + 1) / 32;

  __device__ unsigned bit_at(unsigned id) const { return words_[id / 32] << id % 32 >> 31; }

  unsigned* words_;
};

__device__ unsigned run_task(const Team& team, const SharedBitmap& bitmap, const Chunk* chunks,
                             const Segment* all_segments, Task task) {
  const Segment* segments = all_segments + task.first_segment;
  // Each segment is fetched one step before its use.
  const auto fetch = [&](unsigned i) { return i < task.segments ? segments[i] : Segment{}; };
  Segment next = fetch(team.index_in_block());
  bitmap.mark(chunks, task.own);
  unsigned count = 0;
  for (const unsigned i : team.block_tasks(task.segments)) {
    const Segment segment = next;
    next = fetch(i + team.count_in_block());
    // A segment's last chunk may run past v, but nothing from v on is marked.
    const Chunk* head = chunks + segment.first;
#pragma unroll 1
    for (const unsigned place : team.share<unsigned>(segment.bit_chunks)) {
      count += bitmap.count_bits(__ldg(head + place), place);
    }
#pragma unroll 1
    for (const unsigned place : team.share<unsigned>(segment.id_chunks)) {
      count += bitmap.count_ids(__ldg(head + segment.bit_chunks + place));
    }
  }
  bitmap.unmark(chunks, task.own);
  return count;
}

__global__ void count_in_slab(const Chunk* chunks, const Segment* segments, const Task* tasks,
                              std::size_t task_count, Turn turn, std::uint64_t* claimed,
                              std::uint64_t* total) {
  const Team team;
  const SharedBitmap bitmap;
  std::uint64_t count = 0;
  for_each_claimed_by_block(turn.count_of(task_count), claimed, [&](std::uint64_t index) {
    count += run_task(team, bitmap, chunks, segments, tasks[turn.item(index)]);
  });
  add_to_total(total, count);
}

// Compares all 64 pairs of ids, two at a time.
__device__ unsigned count_equal_ids(const Chunk& a, const Chunk& b) {
  unsigned count = 0;
  for (const unsigned two : {a.x, a.y, a.z, a.w}) {
    unsigned differences = ~0U;  // the least, in each half
    for (const unsigned others : {b.x, b.y, b.z, b.w}) {
      const unsigned swapped = __byte_perm(others, 0, 0x1032);
      differences = __vminu2(differences, __vminu2(two ^ others, two ^ swapped));
    }
    count += (differences & 0xFFFF) == 0 && (two & 0xFFFF) != padding_id;
    count += differences >> 16 == 0 && two >> 16 != padding_id;
  }
  return count;
}

__device__ unsigned count_in_head(const Chunk* chunks, Pair pair) {
  if (pair.other.bit_chunks == 0) return 0;
  const auto* head = reinterpret_cast<const unsigned*>(chunks + pair.other.first);
  const unsigned end = min(pair.other.bit_chunks * bits_per_chunk, padding_id);
  const std::uint16_t* ids = ids_of(chunks, pair.own);
  unsigned count = 0;
  for (unsigned i = 0; i < pair.own.id_chunks * ids_per_chunk && ids[i] < end; ++i) {
    count += (head[ids[i] / 32] & bit_for(ids[i])) != 0;
  }
  return count;
}

// A merge by whole chunks (Schlegel, Willhalm and Lehner, 2011).
__device__ unsigned count_in_ids(const Chunk* chunks, Pair pair) {
  const Chunk* own = chunks + pair.own.first;
  const Chunk* other = chunks + pair.other.first + pair.other.bit_chunks;
  unsigned count = 0;
  for (unsigned i = 0, j = 0; i < pair.own.id_chunks && j < pair.other.id_chunks;) {
    const Chunk a = __ldg(own + i);
    const Chunk b = __ldg(other + j);
    count += count_equal_ids(a, b);
    i += a.w >> 16 <= b.w >> 16;
    j += b.w >> 16 <= a.w >> 16;
  }
  return count;
}

__global__ void count_pairs(const Chunk* chunks, const Pair* pairs, std::size_t pair_count,
                            Turn turn, std::uint64_t* total) {
  std::uint64_t count = 0;
  for (const std::size_t own : grid_stride(turn.count_of(pair_count))) {
    const Pair pair = pairs[turn.item(own)];
    count += count_in_head(chunks, pair) + count_in_ids(chunks, pair);
  }
  add_to_total(total, count);
}

// The triangles u > v > w on an arc from u down to v; u's list starts at `first`.
__device__ unsigned count_on_arc(const Csr& lists, EdgeIndex first, EdgeIndex arc) {
  if (arc == first) return 0;
  const VertexList before_v{lists.targets + first, static_cast<Vertex>(arc - first)};
  unsigned count = 0;
  for_each_common(before_v, lists.neighbours(lists.targets[arc]), [&](Vertex) { ++count; });
  return count;
}

__global__ void count_rest(Csr rest, const Vertex* sources, Turn turn, std::uint64_t* total) {
  std::uint64_t count = 0;
  for (const EdgeIndex own : grid_stride(turn.count_of(rest.arc_count))) {
    const EdgeIndex arc = turn.item(own);
    count += count_on_arc(rest, rest.offsets[sources[arc]], arc);
  }
  add_to_total(total, count);
}

// These three need no sources, and skip the arcs that lead upwards.
__global__ void count_lower_by_arc(Csr graph, Turn turn, std::uint64_t* total) {
  std::uint64_t count = 0;
  for_each_arc(Team(1), graph, [&](Vertex u, EdgeIndex arc) {
    if (graph.targets[arc] > u || (turn.step > 1 && u % turn.step != turn.first)) return;
    count += count_on_arc(graph, graph.offsets[u], arc);
  });
  add_to_total(total, count);
}

__global__ void count_lower_by_vertex(Csr graph, Turn turn, std::uint64_t* total) {
  std::uint64_t count = 0;
  for (const std::size_t own : grid_stride(turn.count_of(graph.vertex_count))) {
    const std::size_t u = turn.item(own);
    const EdgeIndex first = graph.offsets[u];
    const EdgeIndex end = graph.offsets[u + 1];
    for (EdgeIndex arc = first + 1; arc < end && graph.targets[arc] < u; ++arc) {
      count += count_on_arc(graph, first, arc);
    }
  }
  add_to_total(total, count);
}

// Searching the longer list keeps a hub's edges short, whatever its number.
__global__ void count_lower_by_team(Csr graph, unsigned lanes, Turn turn, std::uint64_t* total) {
  const Team team(lanes);
  std::uint64_t count = 0;
  for_each_arc(team, graph, [&](Vertex u, EdgeIndex arc) {
    const Vertex v = graph.targets[arc];
    if (v > u || (turn.step > 1 && u % turn.step != turn.first)) return;
    const VertexList before_v = graph.neighbours(u).first(arc - graph.offsets[u]);
    for_each_common(team, before_v, graph.neighbours(v), [&](Vertex) { ++count; });
  });
  add_to_total(total, count);
}

// A multiprocessor gets through so many lanes in less time than orienting the graph takes.
constexpr EdgeIndex most_unprepared_lanes = 24000;
constexpr unsigned fewest_lanes_to_an_arc = 16;
// Measuring a smaller graph would take about as long as orienting it.
constexpr EdgeIndex fewest_arcs_to_measure = 1 << 21;

class Bitmap {
 public:
  Bitmap(Problem& problem, Run& run) : lists_(upload_graph(run, problem.graph)) {
    const EdgeIndex lanes = most_unprepared_lanes * run.attribute(cudaDevAttrMultiProcessorCount) /
                            (lists_.arc_count + 1);
    if (lanes >= fewest_lanes_to_an_arc && run.reuse() < 4) {
      lanes_ = static_cast<unsigned>(lanes);
      return;
    }
    Vertex with_neighbours = lists_.vertex_count;
    if (lists_.arc_count >= fewest_arcs_to_measure) {
      const LowerLists lower = measure_lower_lists(run, lists_);
      is_tiny_ = lower.are_tiny();
      if (!repays_orienting(lower, run.reuse())) return;
      with_neighbours = lower.with_neighbours;
    }
    OrientedOnGpu oriented = orient_on_gpu(run, problem.graph);
    oriented.order.count = oriented.earlier.vertex_count = with_neighbours;
    prepared_ = &run.shared<SlabbedGraph>(run, oriented, run.reuse());
    lists_ = prepared_->rest;
    claimed_ = DeviceArray<std::uint64_t>(prepared_->slabs.size());
  }

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.count);
    const Turn turn(run);
    if (prepared_ != nullptr) count_in_slabs(problem, run, turn);
    if (prepared_ != nullptr && prepared_->rest_sources.size() > 0) {
      run.launch(count_rest, lists_, prepared_->rest_sources, turn, problem.count);
    } else if (lanes_ > 1) {
      run.launch(count_lower_by_team, lists_, lanes_, turn, problem.count);
    } else if (lists_.arc_count > 0 || claimed_.size() == 0) {
      run.launch(is_tiny_ ? count_lower_by_vertex : count_lower_by_arc, lists_, turn,
                 problem.count);
    }
    run.add_up(problem.count);
  }

 private:
  void count_in_slabs(Problem& problem, Run& run, Turn turn) const {
    run.zero(claimed_);
    std::uint64_t* claimed = claimed_.data();
    for (const Slab& slab : prepared_->slabs) {
      run.launch(count_in_slab, slab.chunks, slab.segments, slab.tasks, slab.tasks.size(), turn,
                 claimed++, problem.count);
      if (slab.pairs.size() > 0) {
        run.launch(count_pairs, slab.chunks, slab.pairs, slab.pairs.size(), turn, problem.count);
      }
    }
  }

  Csr lists_;           // what is left to merge
  unsigned lanes_ = 1;  // to an arc of those, as far as a team can have them
  bool is_tiny_ = false;
  const SlabbedGraph* prepared_ = nullptr;
  DeviceArray<std::uint64_t> claimed_;
};

}  // namespace

void add_bitmap(Kernel<Problem>& kernel) {
  kernel.gpu<Bitmap>("bitmap", {.help = "streams 16-bit lists through a bitmap in shared memory",
                                .async = true,
                                .preferred = true,
                                .block = {4, 32},
                                .splits_over_gpus = true,
                                .splits_over_ranks = true});
}

}  // namespace ksweep::graph::triangles
