// How to search for a pattern, as plain data that a device can hold.
//
// The pattern's vertices are matched in an order, one at each level. Bounds between levels leave
// one of each copy's symmetric matches (Grochow and Kellis, 2007). The last levels are not listed,
// but counted from the sizes of their candidate sets, as in GraphPi (Shi and others, 2020).
#pragma once

#include <cstdint>
#include <ksweep/graph/bit_matrix.hpp>
#include <vector>

#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

__extension__ using Tally = unsigned __int128;
// Far above any count that can be stored, times any plan's repeats.
inline constexpr Tally largest_tally = Tally{1} << 80;

// The vertices that some matches leave: those after them all, or those before them all.
class Bound {
 public:
  KSWEEP_HOST_DEVICE explicit Bound(bool is_upper) : is_upper_(is_upper), border_(open_border()) {}

  KSWEEP_HOST_DEVICE void add(Vertex match) {
    if (admits(match)) border_ = is_upper_ ? match : match + 1;
  }
  KSWEEP_HOST_DEVICE bool admits(Vertex v) const { return (v < border_) == is_upper_; }
  KSWEEP_HOST_DEVICE bool admits_all() const { return border_ == open_border(); }
  KSWEEP_HOST_DEVICE bool is_upper() const { return is_upper_; }
  // The first vertex on the later side of the bound.
  KSWEEP_HOST_DEVICE Vertex border() const { return border_; }

  KSWEEP_HOST_DEVICE VertexList cut(VertexList list) const {
    if (admits_all() || list.size == 0 || admits(list[is_upper_ ? list.size - 1 : 0])) return list;
    const Vertex earlier = list.below(border_).size;
    return is_upper_ ? list.first(earlier) : VertexList{list.data + earlier, list.size - earlier};
  }

 private:
  KSWEEP_HOST_DEVICE Vertex open_border() const { return is_upper_ ? ~Vertex{0} : 0; }

  bool is_upper_;
  Vertex border_;
};

// Here a Mask is a set of levels.
struct Plan {
  static constexpr unsigned most_sets = 32;
  static constexpr unsigned most_counted = 15;  // the groups of four levels
  static constexpr unsigned most_terms = 52;    // the partitions of five things

  // The vertices that are next to the matches of `wanted`, and not to those of `avoided`. Set i is
  // the whole list of level i's match, for i < most_vertices. Each further one narrows its parent.
  struct Set {
    Mask wanted = 0, avoided = 0;
    Mask bounds = 0;          // only vertices within these levels' bounds are of use
    unsigned level = 0;       // it is made anew for each match of this level
    unsigned parent = 0;      // an earlier set
    unsigned filter = 0;      // the level whose list narrows the parent
    bool keeps = true;        // keeps the members of that list; otherwise it drops them
    bool is_stored = false;   // otherwise only its size is needed
    unsigned least_size = 0;  // how many later levels take their matches from it
    // If not negative: its size for one match stays the same until this level's match changes.
    int stable_level = -1;
  };

  struct Level {
    unsigned vertex = 0;      // of the pattern
    unsigned candidates = 0;  // a set
    Mask bounds = 0;          // the levels whose matches bound this one's
    Mask adjacent = 0;        // the earlier levels that it must be next to
    Mask probed = 0;          // those that it may be next to, where a count depends on it
    unsigned first_set = 0, end_set = 0;  // the further sets that its match makes
  };

  // Counted levels that share a match take it from the part of a set that is within bounds.
  struct Counted {
    unsigned set = 0;
    Mask bounds = 0;
  };

  // A product of the sizes of counted sets.
  struct Term {
    int coefficient = 0;
    unsigned factor_count = 0;
    std::uint8_t factors[most_vertices] = {};
  };

  unsigned size = 0;
  unsigned listed = 0;  // the other levels are counted
  Level levels[most_vertices];
  bool has_upper_bounds = false;
  unsigned set_count = most_vertices;
  Set sets[most_sets];
  unsigned counted_count = 0;
  Counted counted[most_counted];
  unsigned term_count = 0;
  Term terms[most_terms];  // the first has a factor for each counted level
  unsigned repeats = 1;    // how often the sum of the terms counts each copy

  // In the pattern.
  unsigned degree_of(unsigned level) const {
    unsigned degree = size_of(levels[level].adjacent);
    for (unsigned i = level + 1; i < size; ++i) degree += holds(levels[i].adjacent, level) ? 1 : 0;
    return degree;
  }

  KSWEEP_HOST_DEVICE Bound bound_of(Mask bounds, const Vertex* matches) const {
    Bound bound(has_upper_bounds);
    KSWEEP_NO_UNROLLING
    for (; bounds != 0; bounds &= bounds - 1) bound.add(matches[lowest_bit(bounds)]);
    return bound;
  }

  // The sum of the terms, given the counted sets' sizes; at most largest_tally.
  KSWEEP_HOST_DEVICE Tally ways(const Vertex* sizes) const {
    if (term_count == 1) return sizes[0];
    if (size - listed == 2) return sum_terms<std::uint64_t>(sizes);
    if (size - listed > 3) {
      // So large a product loses little to the other terms. Below it, their sum cannot wrap.
      double product = 1;
      for (unsigned f = 0; f < terms[0].factor_count; ++f) product *= sizes[terms[0].factors[f]];
      if (product > 0x1p120) return largest_tally;
    }
    const auto sum = sum_terms<Tally>(sizes);
    return sum < largest_tally ? sum : largest_tally;
  }

  template <class Number>
  KSWEEP_HOST_DEVICE Number sum_terms(const Vertex* sizes) const {
    Number sum = 0;
    KSWEEP_NO_UNROLLING
    for (unsigned t = 0; t < term_count; ++t) {
      auto product = static_cast<Number>(terms[t].coefficient);
      KSWEEP_NO_UNROLLING
      for (unsigned f = 0; f < terms[t].factor_count; ++f) product *= sizes[terms[t].factors[f]];
      sum += product;
    }
    return sum;
  }
};

enum class Goal { count, list };

// The plans that a rough model of a sparse, clustered graph finds cheapest, the best first: one for
// listing, and up to 64 for counting, for a probe of the graph to choose from. Each of those that
// has bounds comes with lower and with upper ones. Some list one level more than they must.
std::vector<Plan> likely_plans(const Pattern& pattern, bool is_induced, Goal goal);

}  // namespace ksweep::graph::subgraphs
