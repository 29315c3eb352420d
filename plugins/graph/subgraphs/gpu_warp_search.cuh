// One warp's part of a search. It matches the levels one vertex at a time, but for the last listed
// one, whose candidates its lanes share. Every lane must call each member.
#pragma once

#include "gpu_search.cuh"
#include "gpu_warps.cuh"

namespace ksweep::graph::subgraphs {

inline constexpr unsigned pieces_per_level = 32;
inline constexpr unsigned memo_slots = 2048;

// A warp's place in the search, in shared memory.
struct alignas(16) Trail {
  Vertex matches[most_vertices + 1];    // no_match after the present level
  VertexList sets[Plan::most_sets];     // one that was made lacks the matches that there were then
  std::uint64_t stamps[most_vertices];  // new for each match
  uint2 left[most_vertices];            // the range of candidates that are still to be tried
  Mask touches[most_vertices];          // the levels whose matches are next to this one's
};

class WarpSearch {
 public:
  __device__ WarpSearch(const SearchJob& job, Trail& trail)
      : job_(job),
        plan_(job.plan),
        trail_(trail),
        last_(job.plan.listed - 1),
        memory_(job.memory + warp_.index_in_grid() * job.warp_words),
        stamp_(job.first_stamp) {
    forget_matches();
  }

  // This lane's part.
  __device__ Tally total() const { return total_; }

  // Returns whether the warp may take another piece.
  __device__ bool explore(const Piece* piece, Vertex root) {
    const unsigned top = piece == nullptr ? 1 : piece->level;
    forget_matches();
    auto looked = static_cast<unsigned>(clock());
    for (unsigned level = 0;;) {
      Vertex v = root;
      if (level < top) {
        if (piece != nullptr) v = piece->matches[level];
      } else {
        const uint2 left = trail_.left[level];
        const Vertex* candidates = trail_.sets[plan_.levels[level].candidates].data + left.x;
        if (left.x >= left.y) {
          if (level == top) return true;
          update([&] { trail_.matches[level] = no_match; });
          --level;
          continue;
        }
        const Vertex taken = level == last_ ? min(left.y - left.x, warp_size) : 1;
        update([&] { trail_.left[level].x = left.x + taken; });
        if (level < last_) {
          v = *candidates;
        } else if (job_.finds.wanted == 0) {
          count_at(candidates, taken);
        } else if (!record(candidates, taken)) {
          return false;
        }
      }
      const bool is_restored = level < top;
      if (level < last_ && !is_taken(v) && match(level, v)) {
        if (++level >= top) open(level, level == top ? piece : nullptr);
      } else if (is_restored) {
        return true;
      }
      const auto now = static_cast<unsigned>(clock());
      if (!is_restored && !warp_.any(now - looked > cycles_between_looks)) continue;
      looked = now;
      if (is_restored) continue;
      if (has_found_enough()) return false;
      if (is_round_ending()) {
        hand_on(top, level);
        return false;
      }
    }
  }

  __device__ bool has_found_enough() const {
    return job_.finds.wanted != 0 && warp_.any(atomic_read(job_.finds.count) >= job_.finds.wanted);
  }

  // Adds the ways to match the counted levels, if `is_live` and the last listed one is `v`. Groups
  // of `lanes` have the same v, and share the work.
  __device__ void count_rest(Vertex v, bool is_live, unsigned lanes) {
    Last last{v, plan_.levels[last_].adjacent, lanes, is_live};
    for (Mask rest = plan_.levels[last_].probed; rest != 0; rest &= rest - 1)
      last.touched |= Mask{is_edge(trail_.matches[lowest(rest)], v)} << lowest(rest);
    Vertex sizes[Plan::most_counted];
    Vertex size = 0;
    KSWEEP_NO_UNROLLING
    for (unsigned i = 0; i < plan_.counted_count; ++i) {
      const unsigned which = job_.count_order[i];
      size = count_unmatched(which, last);
      if (plan_.term_count > 1) sizes[which] = size;
      last.is_live &= size != 0 || i >= job_.vital_count;
      if (!warp_.any(last.is_live)) return;
    }
    if (!last.is_live || (warp_.lane() & (lanes - 1)) != 0) return;
    // A total stops growing soon after largest_tally.
    if (total_ < largest_tally) total_ += plan_.term_count > 1 ? plan_.ways(sizes) : size;
  }

 private:
  friend class WarpProbe;

  static constexpr Vertex no_match = ~Vertex{0};
  // A warp works at least this long on a piece before it may hand the rest on.
  static constexpr unsigned cycles_between_looks = 100000;
  // Looking a vertex up in a list costs about as much as this many tests of a bit.
  static constexpr Vertex lookup_cost = 4;

  // A lane's match for the last listed level.
  struct Last {
    Vertex vertex;
    Mask touched;
    unsigned lanes;
    bool is_live;  // otherwise its counts mean nothing
  };

  __device__ static unsigned lowest(Mask set) { return __ffs(static_cast<int>(set)) - 1; }

  template <class Write>
  __device__ void update(Write write) {
    warp_.sync();
    if (warp_.is_leader()) write();
    warp_.sync();
  }

  __device__ void forget_matches() {
    warp_.sync();
    if (warp_.lane() <= most_vertices) trail_.matches[warp_.lane()] = no_match;
    warp_.sync();
  }

  __device__ bool is_round_ending() const {
    return warp_.any(warp_.count_in_grid() + atomic_read(&job_.progress->claimed) >=
                     job_.piece_count);
  }

  __device__ bool is_edge(Vertex a, Vertex b) const { return job_.rows.is_edge(job_.graph, a, b); }

  __device__ bool is_taken(Vertex v) const {
    const uint4 four = *reinterpret_cast<const uint4*>(trail_.matches);
    const uint2 two = *reinterpret_cast<const uint2*>(trail_.matches + 4);
    return v == four.x || v == four.y || v == four.z || v == four.w || v == two.x || v == two.y;
  }

  __device__ Bound bound_of(Mask bounds) const { return plan_.bound_of(bounds, trail_.matches); }
  // If v is the last listed level's match.
  __device__ Bound counted_bound(unsigned which, Vertex v) const {
    const Mask bounds = plan_.counted[which].bounds;
    Bound bound = bound_of(bounds & ~only(last_));
    if (holds(bounds, last_)) bound.add(v);
    return bound;
  }

  // By the whole warp: the places of a list's vertices within a bound, and at most `slack` more.
  __device__ uint2 span_within(VertexList list, Bound bound, Vertex slack) const {
    if (bound.admits_all()) return {0, list.size};
    Vertex passed = 0;
    Vertex unsure = list.size;
    while (unsure > slack) {
      const Vertex step = (unsure + warp_size - 1) / warp_size;
      const Vertex end = (warp_.lane() + 1) * step;
      const Vertex more =
          step * __popc(warp_.ballot(end <= unsure && list[passed + end - 1] < bound.border()));
      passed += more;
      unsure = min(unsure - more, step - 1);
    }
    return bound.is_upper() ? uint2{0, passed + unsure} : uint2{passed, list.size};
  }

  __device__ bool set_holds(unsigned s, Vertex v) const {
    return s < most_vertices ? is_edge(trail_.matches[s], v) : trail_.sets[s].contains(v);
  }
  // Whether a list is so much shorter than a set that its vertices should be looked up there.
  __device__ static bool is_far_shorter(Vertex list_size, unsigned s, Vertex set_size) {
    return list_size < (s < most_vertices ? set_size : set_size / (2 * lookup_cost));
  }

  __device__ void open(unsigned level, const Piece* piece) {
    const Plan::Level& here = plan_.levels[level];
    const VertexList all = trail_.sets[here.candidates];
    uint2 left{0, all.size};
    if (piece != nullptr) {
      left = {piece->first, piece->end};
    } else if (here.bounds != plan_.sets[here.candidates].bounds) {
      left = span_within(all, bound_of(here.bounds), 0);
    }
    update([&] { trail_.left[level] = left; });
  }

  // Returns whether the later levels can still be matched.
  __device__ bool match(unsigned level, Vertex v) {
    const Plan::Level& here = plan_.levels[level];
    const unsigned lane = warp_.lane();
    Mask touched = here.adjacent;
    if (here.probed != 0)
      touched |= warp_.ballot(holds(here.probed, lane) && is_edge(v, trail_.matches[lane]));
    ++stamp_;
    warp_.sync();
    if (lane < level) {
      trail_.touches[lane] = (trail_.touches[lane] & all_below(level)) | (touched >> lane & 1)
                                                                             << level;
    } else if (lane == level) {
      trail_.matches[level] = v;
      trail_.stamps[level] = stamp_;
      trail_.sets[level] = job_.graph.neighbours(v);
      trail_.touches[level] = touched;
    }
    warp_.sync();
    KSWEEP_NO_UNROLLING
    for (unsigned s = here.first_set; s < here.end_set; ++s) {
      const VertexList made = make_set(s);
      if (made.size < plan_.sets[s].least_size) return false;
      update([&] { trail_.sets[s] = made; });
    }
    return true;
  }

  __device__ VertexList make_set(unsigned s) {
    const Plan::Set& set = plan_.sets[s];
    const Bound bound = bound_of(set.bounds);
    const bool reads_filter = set.keeps && is_far_shorter(trail_.sets[set.filter].size, set.parent,
                                                          trail_.sets[set.parent].size);
    const VertexList list = trail_.sets[reads_filter ? set.filter : set.parent];
    const unsigned other = reads_filter ? set.parent : set.filter;
    Vertex* members = memory_ + job_.set_starts[s];
    const uint2 span = span_within(list, bound, warp_size);
    Vertex count = 0;
    const auto select = [&](auto is_held) {
      KSWEEP_NO_UNROLLING
      for (Vertex first = span.x; first < span.y; first += warp_size) {
        const Vertex i = first + warp_.lane();
        const Vertex v = list[min(i, list.size - 1)];
        const bool is_member =
            (is_held(v) == set.keeps) & (i < list.size) & bound.admits(v) & !is_taken(v);
        const unsigned votes = warp_.ballot(is_member);
        if (is_member) members[count + warp_.rank(votes)] = v;
        count += __popc(votes);
        ++reads_;
      }
    };
    if (const Vertex row = trail_.matches[min(other, most_vertices)]; row < job_.rows.count) {
      select([&](Vertex v) { return job_.rows.bit(row, v) != 0; });
    } else {
      select([&](Vertex v) { return set_holds(other, v); });
    }
    return {members, count};
  }

  // For at most 32 of the last listed level's candidates. A few get several lanes each.
  __device__ void count_at(const Vertex* candidates, Vertex count) {
    const unsigned shift = __clz(static_cast<int>(count - 1)) - 27;
    const Vertex i = warp_.lane() >> shift;
    const Vertex v = candidates[min(i, count - 1)];
    count_rest(v, i < count && !is_taken(v), 1U << shift);
  }

  // The same for a search that lists matches. Returns whether more are wanted.
  __device__ bool record(const Vertex* candidates, Vertex count) const {
    const Finds& finds = job_.finds;
    const bool is_match = warp_.lane() < count && !is_taken(candidates[warp_.lane()]);
    const unsigned votes = warp_.ballot(is_match);
    if (votes == 0) return true;
    const std::uint64_t first =
        warp_.broadcast(warp_.is_leader() ? atomic_add(finds.count, __popc(votes)) : 0);
    if (const std::uint64_t place = first + warp_.rank(votes); is_match && place < finds.wanted) {
      for (unsigned level = 0; level <= last_; ++level) {
        finds.matches[place * plan_.size + plan_.levels[level].vertex] =
            finds.originals[level == last_ ? candidates[warp_.lane()] : trail_.matches[level]];
      }
    }
    return first + __popc(votes) < finds.wanted;
  }

  // This lane's part of the last match's neighbours in `list`, which is the end of set `s`.
  __device__ Vertex count_common(unsigned s, VertexList list, Bound bound, const Last& last) const {
    const Vertex v = last.vertex;
    const unsigned first = warp_.lane() & (last.lanes - 1);
    Vertex count = 0;
    if (list.size > 16 && is_far_shorter(2 * job_.graph.degree(v), s, list.size)) {
      const VertexList around = bound.cut(job_.graph.neighbours(v));
      KSWEEP_NO_UNROLLING
      for (Vertex i = first; i < around.size; i += last.lanes) count += set_holds(s, around[i]);
      return count;
    }
    const BitRows& rows = job_.rows;
    Vertex i = first;
    if (list.size != 0 && list[list.size - 1] < rows.count) {
      for (; i + 3 * last.lanes < list.size; i += 4 * last.lanes) {
#pragma unroll
        for (unsigned j = 0; j < 4; ++j) count += rows.bit(list[i + j * last.lanes], v);
      }
      KSWEEP_NO_UNROLLING
      for (; i < list.size; i += last.lanes) count += rows.bit(list[i], v);
    }
    KSWEEP_NO_UNROLLING
    for (; i < list.size; i += last.lanes) count += is_edge(list[i], v);
    return count;
  }

  // The size of a counted set that the last match's list narrows.
  __device__ Vertex count_narrowed(unsigned which, Bound bound, const Last& last) const {
    const Plan::Set& set = plan_.sets[plan_.counted[which].set];
    if (holds(job_.on_edges, which)) {
      const Vertex other = trail_.matches[set.parent];
      return job_
          .triangles[edge_between(job_.earlier, max(other, last.vertex), min(other, last.vertex))];
    }
    const int table = job_.memo_tables[which];
    Memo* slot = nullptr;
    Vertex size = 0;
    bool is_needed = last.is_live;
    if (table >= 0) {
      slot = job_.memos + (warp_.index_in_grid() * job_.warp_memos + table * memo_slots +
                           last.vertex % memo_slots);
      const Memo memo = *slot;
      size = memo.size;
      is_needed &= memo.vertex != last.vertex || memo.stamp != trail_.stamps[set.stable_level];
      if (!warp_.any(is_needed)) return size;
    }
    const VertexList list = bound.cut(trail_.sets[set.parent]);
    const Vertex common =
        warp_.sum(is_needed ? count_common(set.parent, list, bound, last) : 0, last.lanes);
    if (is_needed) size = set.keeps ? common : list.size - common;
    if (table >= 0) {
      // Of the lanes that want one slot, the first writes.
      const unsigned rivals =
          __match_any_sync(~0U, is_needed ? last.vertex % memo_slots : memo_slots);
      warp_.sync();
      if (is_needed && warp_.rank(rivals) == 0)
        *slot = {trail_.stamps[set.stable_level], last.vertex, size};
      warp_.sync();
    }
    return size;
  }

  // The last match's neighbours that are next to none of the `avoided` matches.
  __device__ Vertex count_apart(Mask avoided, Bound bound, const Last& last) const {
    const VertexList around = bound.cut(job_.graph.neighbours(last.vertex));
    if (avoided == 0) return around.size;
    Vertex count = 0;
    KSWEEP_NO_UNROLLING
    for (Vertex i = warp_.lane() & (last.lanes - 1); last.is_live && i < around.size;
         i += last.lanes) {
      Mask rest = avoided;
      while (rest != 0 && !is_edge(trail_.matches[lowest(rest)], around[i])) rest &= rest - 1;
      count += rest == 0;
    }
    return warp_.sum(count, last.lanes);
  }

  // A counted set's members that keep to the bounds, less the matches among them.
  __device__ Vertex count_unmatched(unsigned which, const Last& last) const {
    const unsigned s = plan_.counted[which].set;
    const Bound bound = counted_bound(which, last.vertex);
    const Plan::Set& set = plan_.sets[s];
    const Mask own = only(last_);
    Vertex size = set.wanted == own    ? count_apart(set.avoided, bound, last)
                  : set.level == last_ ? count_narrowed(which, bound, last)
                                       : bound.cut(trail_.sets[s]).size;
    const Mask beside = (set.wanted & own) != 0    ? last.touched
                        : (set.avoided & own) != 0 ? ~last.touched
                                                   : ~0U;
    for (Mask rest = job_.may_hold[which]; rest != 0; rest &= rest - 1) {
      const unsigned level = lowest(rest);
      const Mask touches = trail_.touches[level] & ~own;
      size -= holds(beside, level) & ((set.wanted & ~own & ~touches) == 0) &
              ((set.avoided & touches) == 0) & bound.admits(trail_.matches[level]);
    }
    return size - ((set.wanted & ~last.touched) == 0 && (set.avoided & last.touched) == 0 &&
                   bound.admits(last.vertex));
  }

  __device__ void hand_on(unsigned top, unsigned bottom) const {
    for (unsigned level = top; level <= bottom; ++level) {
      const auto [first, end] = trail_.left[level];
      if (first >= end) continue;
      const Vertex even = (end - first - 1) / pieces_per_level + 1;
      const Vertex size = level == last_ ? (even + warp_size - 1) / warp_size * warp_size : even;
      const Vertex count = (end - first - 1) / size + 1;
      const std::uint64_t place =
          warp_.broadcast(warp_.is_leader() ? atomic_add(&job_.progress->handed_on, count) : 0);
      for (const Vertex i : warp_.share(count)) {
        Piece& piece = job_.handed_on[place + i];
        for (unsigned j = 0; j < level; ++j) piece.matches[j] = trail_.matches[j];
        piece.level = level;
        piece.first = first + i * size;
        piece.end = min(first + (i + 1) * size, end);
      }
    }
  }

  const SearchJob& job_;
  const Plan& plan_;
  Warp warp_;
  Trail& trail_;
  unsigned last_;  // of the listed levels
  Vertex* memory_;
  std::uint64_t stamp_;
  Tally total_ = 0;
  unsigned reads_ = 0;  // by make_set(), for WarpProbe
};

}  // namespace ksweep::graph::subgraphs
