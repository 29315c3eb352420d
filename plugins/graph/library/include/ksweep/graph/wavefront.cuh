// A round of a search that lowers labels along arcs, and may lower one many times. The waiting
// vertices whose labels are due go to the blocks' queues. A block with little work then runs on by
// itself with the vertices that it makes due, so a thin front moves many steps for one barrier of
// the grid (bucket fusion: Zhang et al., "Optimizing Ordered Graph Algorithms with GraphIt", 2020).
//
// A Rule says what the labels are:
//   Label label(v)
//   Label offer(Label of_source, EdgeIndex arc)     what the arc offers its target
//   Label peek(target)                              returns a receipt, and changes nothing
//   Label lower(source, target, Label offer)        is atomic, and returns a receipt
//   bool improves(Label receipt, target, offer)     false for the receipt 0
//   void record(source, target, offer)              follows a lower() that improved
//   bool weighs_all                                 whether `waiting` also counts what is not due
//   using IsInStep = void                           only if all that wait are due, and no offer is
#pragma once

#include "ksweep/graph/hops.cuh"
#include "ksweep/graph/rounds.cuh"

namespace ksweep::graph {
namespace detail {

template <class Rule>
class Wavefront {
  using Label = typename Rule::Label;
  using Arcs = BlockQueue::Arcs;
  using Totals = typename Rounds<Label>::Totals;
  static constexpr unsigned batch = BlockQueue::arcs_per_lane;
  static constexpr bool is_in_step = requires { typename Rule::IsInStep; };
  static constexpr unsigned most_pieces_without_peeking = 64;

  // A thread's way through the bitmap: `due` is what it has yet to list of `word`.
  struct Scan {
    Vertex word;
    unsigned due;
  };

 public:
  __device__ Wavefront(const Csr& graph, Rounds<Label>& rounds, BlockQueue& queue,
                       const Links& links, const Rule& rule, Label last_due)
      : graph_(graph),
        rounds_(rounds),
        queue_(queue),
        links_(links),
        rule_(rule),
        last_due_(last_due) {}

  // The due vertices, and then any slices of their long lists. One loop serves both, since a short
  // search spends much of its time fetching code.
  __device__ Totals advance() {
    rounds_.begin();
    Scan scan = begin_scan();
    for (unsigned slice_count = 0;;) {
      bool is_last = false;
      for (unsigned first = 0; !is_last; first += threads_per_grid()) {
        is_last = slice_count == 0 ? queue_due_vertices(scan) : queue_slices(first, slice_count);
        drain(is_last);
      }
      const Totals totals = rounds_.meet(tally_);
      if (totals.slice_count == slice_count) {
        rounds_.end();
        return totals;
      }
      slice_count = totals.slice_count;
      tally_ = {};
    }
  }

 private:
  // Neighbouring vertices, and slices, go to different blocks.
  __device__ static unsigned first_share() {
    return thread_in_block() * blocks_per_grid() + block_in_grid();
  }

  // With threads to spare, several divide a word: vertices of high degree are often neighbours.
  __device__ Scan begin_scan() {
    const unsigned threads = threads_per_grid();
    unsigned split = 0;
    while (split < 3 && rounds_.word_count() <= threads >> (split + 1)) ++split;
    const unsigned width = 32 >> split;
    const unsigned own_bits = (~0U >> (32 - width)) << (first_share() * width % 32);
    const Vertex word = first_share() >> split;
    return {word, word < rounds_.word_count() ? due_bits(word, own_bits) : 0};
  }

  // These two queue as much as there is room for, and return whether that was all.

  __device__ bool queue_due_vertices(Scan& scan) {
    BlockWords& listed = BlockWords::of_block();
    if (thread_in_block() == 0) listed.count = 0;
    __syncthreads();
    while (list_bits(scan.word, scan.due, listed) &&
           scan.word + threads_per_grid() < rounds_.word_count()) {
      scan.word += threads_per_grid();
      scan.due = due_bits(scan.word, ~0U);
    }
    const bool is_last = __syncthreads_or(scan.due != 0) == 0;
#pragma unroll 1
    for (const unsigned i : block_stride(min(listed.count, BlockQueue::capacity))) {
      const Arcs list = list_of(listed.words[i]);
      tally_.done += list.length;
      if (list.length > BlockQueue::longest_list) {
        rounds_.add_slices(list);
      } else if (list.length > 0) {
        queue_.push(list);
      }
    }
    return is_last;
  }

  __device__ bool queue_slices(unsigned first, unsigned count) {
    if (first + first_share() < count) queue_.push(rounds_.slices()[first + first_share()]);
    return first + threads_per_grid() >= count;
  }

  // The word's waiting vertices that are due. The others wait on.
  __device__ unsigned due_bits(Vertex word, unsigned own_bits) {
    constexpr unsigned at_once = 8;
    const unsigned waiting = rounds_.waiting()[word] & own_bits;
    unsigned later = 0;
#pragma unroll 1
    for (unsigned first = 0; !is_in_step && first < 32; first += at_once) {
      if ((waiting >> first) % (1U << at_once) == 0) continue;
      Label labels[at_once];
#pragma unroll
      for (unsigned i = 0; i < at_once; ++i) {
        labels[i] = (waiting >> (first + i) & 1) != 0 ? rule_.label(word * 32 + first + i) : 0;
      }
#pragma unroll
      for (unsigned i = 0; i < at_once; ++i) {
        if (labels[i] <= last_due_) continue;
        later |= 1U << (first + i);
        tally_.least = min(tally_.least, labels[i]);
      }
    }
    tally_.passed_over += __popc(later);
    if (later != 0) atomicOr(&rounds_.next()[word], later);
    return waiting ^ later;
  }

  // Leaves in `bits` those that found no room, and returns whether all did.
  __device__ static bool list_bits(Vertex word, unsigned& bits, BlockWords& listed) {
    if (bits == 0) return true;
#pragma unroll 1
    for (unsigned place = atomicAdd(&listed.count, __popc(bits));
         bits != 0 && place < BlockQueue::capacity; bits &= bits - 1) {
      listed.words[place++] = word * 32 + __ffs(static_cast<int>(bits)) - 1;
    }
    return bits == 0;
  }

  // Empties the block's queue. What grows too much for one block is left to the next round.
  __device__ void drain(bool may_run_on) {
    const Team team;
    const unsigned few_pieces = 4 * team.count_in_block() + 8;
    BlockQueue::Step step = queue_.close();
    for (bool is_first = true; step.list_count > 0; is_first = false) {
      const bool is_small = step.piece_count <= few_pieces;
      if (!is_first && !is_small) {
#pragma unroll 1
        for (const unsigned i : block_stride(step.list_count)) {
          const BlockQueue::Entry entry = step.entries[i];
          leave_waiting(entry.source, rule_.label(entry.source), entry.length);
        }
        return;
      }
      for (const unsigned i : team.block_tasks(step.piece_count)) {
        follow(team, step.piece(i), is_first || step.piece_count > most_pieces_without_peeking,
               !is_in_step && may_run_on && is_small);
      }
      if (is_in_step) return;
      step = queue_.close();
      if constexpr (!is_in_step) {
        if (links_.table() != nullptr && suits_hops<Label>(step)) {
          tally_.add(hop_on(step, links_.table(), rule_, last_due_, rounds_.next()));
          return;
        }
      }
    }
  }

  // Each stage makes all of a lane's trips to memory before the next needs any. Peeking saves
  // atomics, and costs a trip that a small step would rather not wait for.
  __device__ void follow(const Team& team, const Arcs& piece, bool peeks, bool runs_on) {
    const Label from = rule_.label(piece.source);
    Vertex targets[batch];
    Label offers[batch], receipts[batch];
    bool tries[batch];
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      const Vertex place = team.lane() + i * team.size();
      tries[i] = place < piece.length;
      const EdgeIndex arc = piece.first + (tries[i] ? place : 0);
      targets[i] = __ldg(graph_.targets + arc);
      offers[i] = rule_.offer(from, arc);
    }
    if (peeks) {
      bool any = false;
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) receipts[i] = tries[i] ? rule_.peek(targets[i]) : 0;
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) {
        tries[i] = rule_.improves(receipts[i], targets[i], offers[i]);
        any = any || tries[i];
      }
      if (!any) return;
    }
    EdgeIndex firsts[batch];
    Vertex ends[batch];  // the low half gives the length
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      receipts[i] = tries[i] ? rule_.lower(piece.source, targets[i], offers[i]) : 0;
      const bool weighs = tries[i] && (Rule::weighs_all || offers[i] <= last_due_);
      firsts[i] = weighs ? __ldg(graph_.offsets + targets[i]) : 0;
      ends[i] = weighs ? static_cast<Vertex>(__ldg(graph_.offsets + targets[i] + 1)) : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      if (!rule_.improves(receipts[i], targets[i], offers[i])) continue;
      rule_.record(piece.source, targets[i], offers[i]);
      pass_on({firsts[i], targets[i], ends[i] - static_cast<Vertex>(firsts[i])}, offers[i],
              runs_on);
    }
  }

  __device__ void pass_on(const Arcs& list, Label label, bool runs_on) {
    if (runs_on && label <= last_due_ && list.length <= BlockQueue::longest_list &&
        (list.length == 0 || queue_.push(list))) {
      tally_.done += list.length;
    } else {
      leave_waiting(list.source, label, list.length);
    }
  }

  __device__ void leave_waiting(Vertex v, Label label, Vertex degree) {
    tally_.leave_waiting(rounds_.next(), v, label, degree);
  }

  __device__ Arcs list_of(Vertex v) const {
    const EdgeIndex first = __ldg(graph_.offsets + v);
    return {first, v, static_cast<Vertex>(__ldg(graph_.offsets + v + 1) - first)};
  }

  const Csr& graph_;
  Rounds<Label>& rounds_;
  BlockQueue& queue_;
  const Links& links_;
  const Rule& rule_;
  Label last_due_;
  typename Rounds<Label>::Tally tally_;
};

}  // namespace detail

// Follows the arcs out of the waiting vertices whose labels are at most `last_due`. In the result,
// `done` counts those arcs, `passed_over` the other vertices, and `waiting` the arcs of those that
// became due but were left for the next round. No label that waits is below `least`.
// With `links` that are made, a thin front moves faster. Every thread of the grid must call it.
template <class Rule, class Label>
__device__ typename Rounds<Label>::Totals advance(const Csr& graph, Rounds<Label>& rounds,
                                                  BlockQueue& queue, const Rule& rule,
                                                  Label last_due,
                                                  const Links& links = Links(nullptr)) {
  return detail::Wavefront<Rule>(graph, rounds, queue, links, rule, last_due).advance();
}

}  // namespace ksweep::graph
