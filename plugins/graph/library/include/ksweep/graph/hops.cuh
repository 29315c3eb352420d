// A block's way along a thin front of short lists, where all the time is latency. A hop is an arc
// with the label that it offers. A team of four lanes makes the offer and, while that is under way,
// reads the target's list, so a step waits for memory once. See wavefront.cuh for the Rule.
#pragma once

#include "ksweep/graph/rounds.cuh"
#include "ksweep/graph/step_list.cuh"

namespace ksweep::graph {

template <class Label>
struct alignas(sizeof(Label) == 4 ? 16 : 8) Hop {
  Link link;
  Label offer;
  Vertex source;  // or the target itself, if that has the label already
};

// What a BlockQueue leaves of 48 KB.
template <class Label>
inline constexpr unsigned most_hops = 5632 / sizeof(Hop<Label>);

template <class Label>
__device__ bool suits_hops(const BlockQueue::Step& lists) {
  return threads_per_block() >= 32 && lists.list_count > 0 &&
         lists.list_count == lists.piece_count && lists.list_count <= most_hops<Label> / 2;
}

// Starts from whole lists that suit, and goes on until no label is due. The vertices that it lowers
// but does not follow are marked in `waiting`. Every thread of the block must call it, but only
// whole warps work. It is not inlined, so that it has the registers to itself.
template <class Rule, class Label>
__device__ __noinline__ typename Rounds<Label>::Tally hop_on(BlockQueue::Step lists,
                                                             const Link* links, Rule rule,
                                                             Label last_due, unsigned* waiting) {
  StepList<Hop<Label>, most_hops<Label>> hops;
  __syncthreads();
#pragma unroll 1
  for (const unsigned i : block_stride(lists.list_count)) {
    const BlockQueue::Entry list = lists.entries[i];
    hops.add(
        {Link::to(list.source, list.first_arc, list.length), rule.label(list.source), list.source});
  }
  constexpr unsigned lanes = 4;
  const unsigned lane = thread_in_block() % lanes;
  const unsigned leader = 1U << (thread_in_block() % 32 - lane);
  const unsigned team_in_warp = thread_in_block() % 32 / lanes;
  const unsigned teams = threads_per_block() / 32 * (32 / lanes);
  const unsigned first_in_warp = thread_in_block() / lanes - team_in_warp;
  const unsigned start = first_in_warp < teams ? first_in_warp : most_hops<Label>;
  typename Rounds<Label>::Tally tally;
  for (auto step = hops.close(); step.count > 0; step = hops.close()) {
#pragma unroll 1
    for (unsigned first = start; first < step.count; first += teams) {
      const bool exists = first + team_in_warp < step.count;
      const Hop<Label> hop = step.items[exists ? first + team_in_warp : 0];
      const Vertex v = hop.link.target;
      const Vertex length = hop.link.length();
      const auto hop_at = [&](unsigned place) {
        const unsigned arc = place < length ? hop.link.first() + place : 0;
        return Hop<Label>{links[arc], rule.offer(hop.offer, arc), v};
      };
      const Hop<Label> next = hop_at(lane);
      Label receipt = exists ? ~Label{0} : 0;
      if (exists && lane == 0 && hop.source != v) {
        receipt = rule.lower(hop.source, v, hop.offer);
        if (rule.improves(receipt, v, hop.offer)) rule.record(hop.source, v, hop.offer);
      }
      if ((__ballot_sync(~0U, rule.improves(receipt, v, hop.offer)) & leader) == 0) continue;

      bool leaves = lane == 0;
      const bool is_due = hop.offer <= last_due;
      if (is_due && length < Link::too_long) {
        // The arc back can improve nothing.
        leaves = lane < length && next.link.target != hop.source && !hops.add(next);
#pragma unroll 1
        for (unsigned place = lane + lanes; place < length; place += lanes) {
          leaves |= !hops.add(hop_at(place));
        }
        tally.done += lane == 0 ? length : 0;
      }
      if (leaves)
        tally.leave_waiting(waiting, v, hop.offer, Rule::weighs_all || is_due ? length : 0);
    }
  }
  return tally;
}

}  // namespace ksweep::graph
