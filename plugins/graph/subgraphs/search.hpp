// Follows a plan from a range of arcs, in memory that the caller gives. It neither allocates nor
// recurses.
#pragma once

#include <algorithm>
#include <ksweep/graph/set_operations.hpp>
#include <ranges>

#include "plan.hpp"

namespace ksweep::graph::subgraphs {

// Numbered by falling degree. The first vertices also have their lists as rows of bits.
struct SearchGraph : Csr {
  const Word* hub_rows = nullptr;
  Vertex hub_count = 0;
};

struct RememberedSize {
  static constexpr Vertex slots = 1 << 14;

  std::uint64_t stamp;
  Vertex vertex, size;
};

// One searcher's memory for one of the plan's sets.
struct SetMemory {
  Vertex* members = nullptr;        // room for the largest degree, if it is stored
  Word* marks = nullptr;            // a bit for each vertex, all 0 at first
  RememberedSize* sizes = nullptr;  // all 0 at first, if it has a stable level
};

class Search {
 public:
  Search(const Plan& plan, const SearchGraph& graph, const SetMemory* memory)
      : plan_(plan), graph_(graph), memory_(memory) {
    for (unsigned level = 0; level < plan.size; ++level) {
      const auto has_enough = [&](Vertex v) { return graph.degree(v) >= plan.degree_of(level); };
      const auto vertices = std::views::iota(Vertex{0}, graph.vertex_count);
      ends_[level] = std::ranges::partition_point(vertices, has_enough) - vertices.begin();
    }
  }

  // Matches the first two levels to the ends of each arc, and calls visit() for each match of all
  // listed levels. Ends early when should_stop().
  template <class Sets, class Visit, class ShouldStop>
  void explore(EdgeIndex first_arc, EdgeIndex end_arc, Visit visit, ShouldStop should_stop) {
    if (first_arc == end_arc) return;
    for (Vertex root = graph_.source(first_arc); root < ends_[0] && graph_.offsets[root] < end_arc;
         ++root) {
      const EdgeIndex first = std::max(first_arc, graph_.offsets[root]);
      const EdgeIndex end = std::min(end_arc, graph_.offsets[root + 1]);
      match<Sets>(0, root);
      if (plan_.listed == 1) {
        if (first == graph_.offsets[root]) visit();
        continue;
      }
      const VertexList seconds{graph_.targets + first, static_cast<Vertex>(end - first)};
      left_[1] = cut(seconds, plan_.levels[1].bounds);
      for (unsigned level = 1; level > 0;) {
        if (should_stop()) return;
        if (left_[level].size == 0 || left_[level][0] >= ends_[level]) {
          --level;
          continue;
        }
        const Vertex v = *left_[level].data++;
        --left_[level].size;
        if (is_taken(v, level) || !match<Sets>(level, v)) continue;
        if (level + 1 == plan_.listed) {
          visit();
          continue;
        }
        const Plan::Level& next = plan_.levels[++level];
        left_[level] = cut(sets_[next.candidates].list, next.bounds);
      }
    }
  }

  Vertex match_at(unsigned level) const { return matches_[level]; }

  // The ways to match the counted levels, given the listed ones; at most largest_tally.
  Tally count_rest() const {
    Vertex sizes[Plan::most_counted];
    for (unsigned i = 0; i < plan_.counted_count; ++i) sizes[i] = count_unmatched(plan_.counted[i]);
    return plan_.ways(sizes);
  }

 private:
  friend class Probe;

  struct SetState {
    VertexList list;             // with no data, if the set is not stored
    const Word* bits = nullptr;  // the same members, once they are marked
  };

  // A binary search costs about as much as this many tests of a bit.
  static constexpr Vertex search_cost = 24;

  static bool has(const Word* bits, Vertex v) { return (bits[v / word_bits] & bit_of(v)) != 0; }

  bool is_taken(Vertex v, unsigned level) const {
    bool is_any = false;
    for (unsigned i = 0; i < level; ++i) is_any |= matches_[i] == v;
    return is_any;
  }

  VertexList cut(VertexList list, Mask bounds) const {
    return bounds == 0 ? list : plan_.bound_of(bounds, matches_).cut(list);
  }

  const Word* bits_of(unsigned s) {
    SetState& set = sets_[s];
    if (set.bits == nullptr) {
      for (const Vertex v : set.list) memory_[s].marks[v / word_bits] |= bit_of(v);
      set.bits = memory_[s].marks;
    }
    return set.bits;
  }

  void unmark(unsigned s) {
    SetState& set = sets_[s];
    if (set.bits != nullptr && set.bits == memory_[s].marks) {
      for (const Vertex v : set.list) memory_[s].marks[v / word_bits] = 0;
    }
    set.bits = nullptr;
  }

  // Returns whether the later levels can still be matched.
  template <class Sets>
  bool match(unsigned level, Vertex v) {
    const Plan::Level& here = plan_.levels[level];
    matches_[level] = v;
    ++stamps_[level];
    unmark(level);
    sets_[level].list = graph_.neighbours(v);
    if (v < graph_.hub_count) {
      sets_[level].bits = graph_.hub_rows + std::size_t{v} * words_for(graph_.vertex_count);
    }
    for (unsigned s = here.first_set; s < here.end_set; ++s) {
      unmark(s);
      const Vertex size = make_set<Sets>(s);
      sets_[s].list = {memory_[s].members, size};
      if (size < plan_.sets[s].least_size) return false;
    }
    Mask touched = here.adjacent;
    for (Mask rest = here.probed; rest != 0; rest &= rest - 1) {
      touched |= Mask{has(bits_of(first_of(rest)), v)} << first_of(rest);
    }
    touches_[level] = touched;
    for (unsigned i = 0; i < level; ++i) {
      touches_[i] = (touches_[i] & all_below(level)) | (touched >> i & 1) << level;
    }
    return true;
  }

  template <class Sets>
  Vertex make_set(unsigned s) {
    const Plan::Set& set = plan_.sets[s];
    if (set.stable_level < 0) return narrow<Sets>(set, memory_[s].members);
    const Vertex v = matches_[set.level];
    RememberedSize& known = memory_[s].sizes[v % RememberedSize::slots];
    if (known.stamp != stamps_[set.stable_level] || known.vertex != v) {
      known = {stamps_[set.stable_level], v, narrow<Sets>(set, nullptr)};
    }
    return known.size;
  }

  // Reads the shorter list where it can, and marks a list only if that serves many matches.
  template <class Sets>
  Vertex narrow(const Plan::Set& set, Vertex* members) {
    const VertexList parent = cut(sets_[set.parent].list, set.bounds);
    if (set.filter < set.level || (!set.keeps && members != nullptr)) {
      return select<Sets>(parent, bits_of(set.filter), set.keeps, members);
    }
    const VertexList filter = cut(sets_[set.filter].list, set.bounds);
    Vertex common = 0;
    if (parent.size <= filter.size && sets_[set.filter].bits != nullptr) {
      common = select<Sets>(parent, sets_[set.filter].bits, true, members);
    } else if (parent.size < filter.size / search_cost) {
      for (const Vertex v : parent) {
        if (members != nullptr) members[common] = v;
        common += filter.contains(v);
      }
    } else {
      common = select<Sets>(filter, bits_of(set.parent), true, members);
    }
    return set.keeps ? common : parent.size - common;
  }

  template <class Sets>
  static Vertex select(VertexList list, const Word* bits, bool keeps, Vertex* members) {
    Vertex count = 0;
    for_each_word_of_members<Sets>(bits, list, [&](Vertex first, Word found) {
      if (!keeps) found ^= list.size - first < word_bits ? bit_of(list.size) - 1 : ~Word{0};
      if (members == nullptr) {
        count += count_bits(found);
        return;
      }
      for (; found != 0; found &= found - 1) members[count++] = list[first + lowest_bit(found)];
    });
    return count;
  }

  Vertex count_unmatched(Plan::Counted counted) const {
    const auto [s, bounds] = counted;
    const Plan::Set& set = plan_.sets[s];
    Mask inside = all_below(plan_.listed);
    for (Mask rest = set.wanted; rest != 0; rest &= rest - 1) inside &= touches_[first_of(rest)];
    for (Mask rest = set.avoided; rest != 0; rest &= rest - 1) inside &= ~touches_[first_of(rest)];
    if (bounds == 0) return sets_[s].list.size - size_of(inside);
    const Bound bound = plan_.bound_of(bounds, matches_);
    Vertex size = bounds == set.bounds ? sets_[s].list.size : bound.cut(sets_[s].list).size;
    for (; inside != 0; inside &= inside - 1) size -= bound.admits(matches_[first_of(inside)]);
    return size;
  }

  const Plan& plan_;
  SearchGraph graph_;
  const SetMemory* memory_;
  Vertex ends_[most_vertices] = {};  // from these on, vertices have too few neighbours
  Vertex matches_[most_vertices] = {};
  Mask touches_[most_vertices] = {};          // the levels whose matches are next to this one's
  std::uint64_t stamps_[most_vertices] = {};  // how many matches each level has had
  VertexList left_[most_vertices];            // the candidates that are still to be tried
  SetState sets_[Plan::most_sets];
};

}  // namespace ksweep::graph::subgraphs
