// What the pivoting search counts for `maximal_cliques`. A clique is maximal if no other vertex is
// adjacent to all its members (Bron and Kerbosch, 1973).
#pragma once

#include "ksweep/graph/pivot/node.hpp"
#include "ksweep/graph/solo.hpp"
#include "maximal_cliques.hpp"

namespace ksweep::graph::maximal_cliques {

struct Goal {
  static constexpr bool maximal = true;

  Answer* answer;
  std::uint64_t count = 0;  // this lane's; it grows by ones, so it cannot overflow in a lifetime
  Vertex largest = 0;

  template <class AnyTeam>
  KSWEEP_HOST_DEVICE bool settle(const AnyTeam& team, const pivot::Node& node,
                                 const pivot::Survey& survey) {
    if (survey.is_dominated) return true;
    if (!survey.is_clique) return false;
    count += team.is_leader();
    const Vertex size = node.held + node.pivots + survey.candidates;
    if (size > largest) largest = size;
    return true;
  }

  template <class AnyTeam>
  KSWEEP_HOST_DEVICE void publish(const AnyTeam& team) const {
    const std::uint64_t total = team.sum(count);
    const Vertex most = team.largest(largest);
    if (!team.is_leader() || total == 0) return;
    atomic_add(&answer->count, total);
    atomic_max(&answer->largest, most);
  }
};

}  // namespace ksweep::graph::maximal_cliques
