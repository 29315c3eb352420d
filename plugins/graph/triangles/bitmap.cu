// Triangles with a bitmap in shared memory. Each triangle u > v > w is counted at its middle
// vertex: a block holds v's list as a bitmap, as Bisson and Fatica (2017) do, and streams through
// it the part before v of every list that holds v. A team takes a list, 16 bytes a lane.
//
// That finds the triangles whose w lies in a slab (slabs.hpp). The others are among short lists,
// which a thread an edge merges.
#include "ksweep/graph/balance.cuh"
#include "ksweep/graph/intersect.hpp"
#include "ksweep/graph/orient.hpp"
#include "slabs.hpp"
#include "triangles.hpp"

namespace ksweep::graph::triangles {
namespace {

constexpr unsigned bitmap_words = (padding_id + 1) / 32;
constexpr Shape light_block{4, 8};

// Bits are numbered from the top, so that a test is two shifts and needs no mask.
__device__ unsigned bit_at(const unsigned* bitmap, unsigned id) {
  return bitmap[id / 32] << id % 32 >> 31;
}

__device__ unsigned count_marked(const unsigned* bitmap, const Chunk& chunk) {
  unsigned count = 0;
  for (const unsigned pair : {chunk.x, chunk.y, chunk.z, chunk.w}) {
    count += bit_at(bitmap, pair & 0xFFFF) + bit_at(bitmap, pair >> 16);
  }
  return count;
}

// A segment's last chunk may run past v, but no id from v on is marked.
template <unsigned loads_in_flight>
__device__ unsigned count_in_segment(const Team& team, const unsigned* bitmap, const Chunk* chunks,
                                     Segment segment) {
  unsigned count = 0;
  for (unsigned first = team.lane(); first < segment.chunks;
       first += loads_in_flight * team.size()) {
    Chunk loaded[loads_in_flight];
#pragma unroll
    for (unsigned i = 0; i < loads_in_flight; ++i) {
      const unsigned place = first + i * team.size();
      if (place < segment.chunks) loaded[i] = __ldg(chunks + (segment.first + place));
    }
#pragma unroll
    for (unsigned i = 0; i < loads_in_flight; ++i) {
      if (first + i * team.size() < segment.chunks) count += count_marked(bitmap, loaded[i]);
    }
  }
  return count;
}

template <unsigned loads_in_flight>
__device__ unsigned run_task(const Team& team, unsigned* bitmap, const Chunk* chunks,
                             const Segment* all_segments, const Task& task) {
  const Segment* segments = all_segments + task.first_segment;
  // Each segment is fetched one step before its use.
  const auto fetch = [&](unsigned i) { return i < task.segments ? segments[i] : Segment{}; };
  Segment next = fetch(team.index_in_block());

  const auto* own_ids = reinterpret_cast<const std::uint16_t*>(chunks + task.own.first);
  for (const unsigned i : block_stride(task.own.chunks * ids_per_chunk)) {
    const unsigned id = own_ids[i];
    if (id != padding_id) atomicOr(bitmap + id / 32, 0x80000000U >> id % 32);
  }
  __syncthreads();
  unsigned count = 0;
  for (const unsigned i : team.block_tasks(task.segments)) {
    const Segment segment = next;
    next = fetch(i + team.count_in_block());
    count += count_in_segment<loads_in_flight>(team, bitmap, chunks, segment);
  }
  __syncthreads();
  for (const unsigned i : block_stride(task.own.chunks * ids_per_chunk)) {
    const unsigned word = own_ids[i] / 32;
    if (i == 0 || word != own_ids[i - 1] / 32) bitmap[word] = 0;
  }
  return count;
}

__device__ unsigned* cleared_bitmap() {
  __shared__ unsigned bitmap[bitmap_words];
  for (const unsigned i : block_stride(bitmap_words)) bitmap[i] = 0;
  __syncthreads();
  return bitmap;
}

__global__ void count_heavy(const Chunk* chunks, const Segment* segments, const Task* tasks,
                            std::size_t task_count, std::uint64_t* claimed, std::uint64_t* total) {
  const Team team;
  unsigned* bitmap = cleared_bitmap();
  std::uint64_t count = 0;
  for_each_claimed_by_block(task_count, claimed, [&](std::uint64_t index) {
    const Task task = tasks[index];
    count += run_task<2>(team, bitmap, chunks, segments, task);
  });
  add_to_total(total, count);
}

// A warp a block. Its bitmap leaves room for few warps, so each keeps more loads in flight.
__global__ void count_light(const Chunk* chunks, const Segment* segments, const Task* tasks,
                            std::size_t task_count, std::uint64_t* total) {
  const Team team;
  unsigned* bitmap = cleared_bitmap();
  const auto fetch = [&](std::size_t i) { return i < task_count ? tasks[i] : Task{}; };
  std::uint64_t count = 0;
  Task next = fetch(block_in_grid());
  for (std::size_t i = block_in_grid(); i < task_count; i += blocks_per_grid()) {
    const Task task = next;
    next = fetch(i + blocks_per_grid());
    count += run_task<4>(team, bitmap, chunks, segments, task);
    __syncthreads();
  }
  add_to_total(total, count);
}

__global__ void count_rest(Csr rest, const Vertex* sources, std::uint64_t* total) {
  std::uint64_t count = 0;
  for (const EdgeIndex arc : grid_stride(rest.arc_count)) {
    const EdgeIndex first = rest.offsets[sources[arc]];
    if (arc == first) continue;
    const VertexList before_v{rest.targets + first, static_cast<Vertex>(arc - first)};
    for_each_common(before_v, rest.neighbours(rest.targets[arc]), [&](Vertex) { ++count; });
  }
  add_to_total(total, count);
}

class Bitmap {
 public:
  Bitmap(Problem& problem, Run& run)
      : graph_(run.shared<SlabbedGraph>(run, split_neighbours(run, problem.graph))),
        claimed_(graph_.slabs.size()) {}

  void operator()(Problem& problem, Run& run) const {
    run.zero(problem.count);
    run.zero(claimed_);
    std::uint64_t* claimed = claimed_.data();
    for (const Slab& slab : graph_.slabs) {
      run.launch(count_heavy, slab.chunks, slab.segments, slab.heavy_tasks, slab.heavy_tasks.size(),
                 claimed++, problem.count);
      run.launch({.block = light_block}, count_light, slab.chunks, slab.segments, slab.light_tasks,
                 slab.light_tasks.size(), problem.count);
    }
    if (graph_.slabs.empty() || graph_.rest.targets.size() > 0) {
      run.launch(count_rest, graph_.rest.view(), graph_.rest_sources, problem.count);
    }
  }

 private:
  const SlabbedGraph& graph_;
  DeviceArray<std::uint64_t> claimed_;
};

}  // namespace

void add_bitmap(Kernel<Problem>& kernel) {
  kernel.gpu<Bitmap>("bitmap", {.help = "streams 16-bit lists through a bitmap in shared memory",
                                .async = true,
                                .preferred = true,
                                .block = {4, 64}});
}

}  // namespace ksweep::graph::triangles
