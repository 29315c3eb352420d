// What the pivoting search counts for `cliques`. Each clique of the graph is, at exactly one leaf,
// all the held members and some of the pivots, so a binomial counts them without listing them
// (Pivoter: Jain and Seshadhri, 2020).
#pragma once

#include <vector>

#include "cliques.hpp"
#include "ksweep/graph/pivot/node.hpp"
#include "ksweep/graph/solo.hpp"

namespace ksweep::graph::cliques {

KSWEEP_HOST_DEVICE inline std::uint64_t capped_sum(std::uint64_t a, std::uint64_t b) {
  return b >= too_many - a ? too_many : a + b;
}

// Pascal's triangle, capped at too_many: n choose r is at n * (k + 1) + r. It has a row for every n
// that a graph with this many edges can need.
std::vector<std::uint64_t> binomials(EdgeIndex edges, unsigned k);

struct Goal {
  static constexpr bool maximal = false;

  unsigned k;
  const std::uint64_t* binomial;
  Answer* answer;
  std::uint64_t count = 0;  // this lane's

  // A node that misses two vertices is always settled, so none misses fewer.
  template <class AnyTeam>
  KSWEEP_HOST_DEVICE bool settle(const AnyTeam& team, const pivot::Node& node,
                                 const pivot::Survey& survey) {
    const unsigned missing = k - node.held;
    const std::uint64_t pivots = node.pivots;
    const std::uint64_t available = pivots + survey.candidates;
    if (available < missing) return true;
    if (survey.is_clique) {
      if (team.is_leader()) count = capped_sum(count, binomial[available * (k + 1) + missing]);
      return true;
    }
    if (missing > 2) return false;
    const std::uint64_t edges = team.sum(survey.lane_arcs) / 2;
    if (!team.is_leader()) return true;
    count = capped_sum(count, pivots * (pivots - 1) / 2 + pivots * survey.candidates + edges);
    return true;
  }

  template <class AnyTeam>
  KSWEEP_HOST_DEVICE void publish(const AnyTeam& team) const {
    // In halves, whose sums cannot wrap.
    const std::uint64_t high = team.sum(count >> 32);
    const std::uint64_t low = team.sum(count & 0xFFFFFFFF);
    const std::uint64_t own = high >= too_many >> 32 ? too_many : capped_sum(high << 32, low);
    if (!team.is_leader() || own == 0) return;
    // The total may wrap, but not before some team has seen it pass too_many.
    if (atomic_add(&answer->count, own) >= too_many - own) atomic_add(&answer->overflows, 1);
  }
};

}  // namespace ksweep::graph::cliques
