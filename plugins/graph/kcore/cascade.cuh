// One block's part in a level. In a step it removes the vertices that are due and lowers their
// neighbours' degrees, which makes others due. It keeps those for its next step, with no barrier of
// the group. What is too much for one block is shared, and dealt to all in the group's next round.
//
// In a large step, the x lanes of a team share a piece of a list; other teams take other pieces.
#pragma once

#include <ksweep/graph/block_queue.cuh>
#include <ksweep/graph/step_list.cuh>

#include "remaining.cuh"

namespace ksweep::graph::kcore {

inline constexpr Degree removed = -1;  // or less

class Cascade {
  using Arcs = BlockQueue::Arcs;
  using DueList = StepList<Vertex, BlockQueue::capacity>;
  static constexpr Vertex slice_length = 512;
  static constexpr unsigned batch = BlockQueue::arcs_per_lane;

 public:
  // A list is shared at most once. A block that asks for a round has just kept one to itself.
  KSWEEP_HOST_DEVICE static std::size_t most_shared_lists(const Csr& graph) {
    return graph.vertex_count + graph.arc_count / slice_length;
  }

  // Every thread of the block makes one, and a barrier must follow.
  __device__ Cascade(const Csr& graph, const BlockGroup& group, Degree* degrees, Arcs* shared_lists)
      : graph_(graph), group_(group), degrees_(degrees), shared_lists_(shared_lists) {}

  // `cores` is null if the vertices that go are not of this level alone.
  __device__ void begin(Degree level, Vertex* cores) {
    level_ = level;
    cores_ = cores;
  }

  __device__ void add_due(Vertex v) const {
    if (!due_.add(v)) remove_and_share(v);
  }

  // Makes the group's round end with something shared.
  __device__ void ask_for_round() const { share({}); }

  // Follows the block's due vertices and its part of the `shared` lists, and goes on for at most
  // `steps`. Returns whether that interrupted it. Every thread of the block must call it.
  __device__ bool run(BlockGroup::Round shared, unsigned steps) {
    std::size_t next = shared.begin + thread_in_block() * group_.blocks() + group_.block();
    bool has_shared = shared.begin + group_.block() < shared.end;
    // Sharing costs a barrier, so a block first spends about as long on steps that are too wide.
    int spare_passes = 4;
    for (bool is_first = true;; is_first = false) {
      const DueList::Step due = due_.close();
      if (due.count == 0 && !has_shared) return false;
      if (!has_shared && steps-- == 0) {
        put_off(due);
        return true;
      }
      const Arcs own =
          thread_in_block() < due.count ? remove(due.items[thread_in_block()]) : Arcs{};
      if (!has_shared && follow_evenly(own, due.count)) continue;

      queue_lists(own, due);
      // The shared lists, and those that a block starts with, are evenly spread already.
      const bool must_follow = has_shared || is_first;
      if (has_shared) has_shared = queue_shared(next, shared.end);
      const BlockQueue::Step step = queue_.close();
      const Team team;
      if (!must_follow) spare_passes -= static_cast<int>(step.piece_count / team.count_in_block());
      if (spare_passes < 0) {
        share_all(step);
        return false;
      }
      for (const unsigned i : team.block_tasks(step.piece_count)) {
        lower_targets(step.piece(i), team.lane(), team.size());
      }
    }
  }

 private:
  // A vertex falls to the block that lowers it last, so a slow block gains ever more of a front.
  __device__ void put_off(const DueList::Step& due) const {
    constexpr unsigned most_kept = 16;
#pragma unroll 1
    for (const unsigned i : block_stride(due.count)) {
      if (i < most_kept) {
        due_.add(due.items[i]);
      } else {
        remove_and_share(due.items[i]);
      }
    }
  }

  // The quickest step: each of the first `count` threads has a list, and each list gets equally
  // many threads. Does nothing, and returns false, if that would leave a thread too many arcs.
  __device__ bool follow_evenly(const Arcs& own, unsigned count) const {
    constexpr unsigned most_lists = 512;
    __shared__ EdgeIndex firsts[most_lists];
    __shared__ Vertex lengths[most_lists];
    const int shift =
        __clz(static_cast<int>(count - 1)) - __clz(static_cast<int>(threads_per_block())) - 1;
    if (count > most_lists || shift < 0) return false;
    const unsigned lanes = 1U << shift;
    if (thread_in_block() < count) {
      firsts[thread_in_block()] = own.first;
      lengths[thread_in_block()] = own.length;
    }
    if (__syncthreads_or(own.length > 2 * batch * lanes) != 0) return false;
    const unsigned index = thread_in_block() >> shift;
    if (index >= count) return true;
    const Arcs list{.first = firsts[index], .length = lengths[index]};
#pragma unroll 1
    for (Vertex first = thread_in_block() & (lanes - 1); first < list.length;
         first += batch * lanes) {
      lower_targets(list, first, lanes);
    }
    return true;
  }

  // `list` is that of the thread's first due vertex, which it has removed already.
  __device__ void queue_lists(Arcs list, const DueList::Step& due) const {
#pragma unroll 1
    for (unsigned i = thread_in_block(); i < due.count;) {
      if (list.length > BlockQueue::longest_list || (list.length > 0 && !queue_.push(list))) {
        share(list);
      }
      i += threads_per_block();
      if (i < due.count) list = remove(due.items[i]);
    }
  }

  // Takes one for each thread, if there is room. Returns whether the block has more.
  __device__ bool queue_shared(std::size_t& next, unsigned end) const {
    if (next < end) {
      const Arcs list = shared_lists_[next];
      if (list.length == 0 || queue_.push(list)) next += threads_per_block() * group_.blocks();
    }
    return __syncthreads_or(next < end) != 0;
  }

  // A batch of the list's arcs, whose trips to memory overlap. It does no harm to lower a degree
  // that is at or below the level, and costs less than to look first.
  __device__ void lower_targets(const Arcs& list, Vertex first, unsigned stride) const {
    const auto exists = [&](unsigned i) { return first + i * stride < list.length; };
    Vertex targets[batch];
    Degree before[batch];
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      targets[i] = exists(i) ? __ldg(graph_.targets + list.first + (first + i * stride)) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      before[i] = exists(i) ? atomicSub(degrees_ + targets[i], 1) : 0;
    }
    unsigned unlisted = 0;
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      if (before[i] == level_ + 1 && !due_.add(targets[i])) unlisted |= 1U << i;
    }
#pragma unroll 1
    for (; unlisted != 0; unlisted &= unlisted - 1) {
      const Vertex place = first + (__ffs(static_cast<int>(unlisted)) - 1) * stride;
      remove_and_share(graph_.targets[list.first + place]);
    }
  }

  // Returns the list to follow. A vertex may be found both by its own block and by the one that
  // lowers it, and the second gets no arcs.
  __device__ Arcs remove(Vertex v) const {
    const EdgeIndex first = graph_.offsets[v];
    const auto length = static_cast<Vertex>(graph_.offsets[v + 1] - first);
    const bool is_mine = atomicExch(degrees_ + v, removed) > removed;
    if (is_mine && cores_ != nullptr) cores_[v] = level_;
    return {first, v, is_mine ? length : 0};
  }

  __device__ void remove_and_share(Vertex v) const {
    if (const Arcs list = remove(v); list.length > 0) share(list);
  }

  __device__ void share_all(const BlockQueue::Step& step) const {
#pragma unroll 1
    for (const unsigned i : block_stride(step.list_count)) {
      const BlockQueue::Entry entry = step.entries[i];
      share({entry.first_arc, entry.source, entry.length});
    }
  }

  // Most lists are one slice, and those of a warp share one atomic.
  __device__ void share(const Arcs& list) const {
    if (list.length > slice_length) {
      Arcs* slice = shared_lists_ + group_.reserve((list.length - 1) / slice_length + 1);
#pragma unroll 1
      for (Vertex done = 0; done < list.length; done += slice_length) {
        *slice++ = {list.first + done, list.source, min(list.length - done, slice_length)};
      }
      return;
    }
    const auto together = cooperative_groups::coalesced_threads();
    const unsigned first = together.thread_rank() == 0 ? group_.reserve(together.size()) : 0;
    shared_lists_[together.shfl(first, 0) + together.thread_rank()] = list;
  }

  const Csr& graph_;
  BlockGroup group_;
  Degree* degrees_;
  Arcs* shared_lists_;
  DueList due_;
  BlockQueue queue_;
  Degree level_ = 0;
  Vertex* cores_ = nullptr;
};

}  // namespace ksweep::graph::kcore
