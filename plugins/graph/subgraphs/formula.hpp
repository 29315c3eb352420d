// A pattern's count in terms of the census.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "census.hpp"
#include "pattern.hpp"

namespace ksweep::graph::subgraphs {

struct Formula {
  struct Term {
    Motif motif;
    std::int64_t factor;
  };
  std::vector<Term> terms;
  std::map<Pattern, std::int64_t> folded;  // more terms: these patterns' maps, with their factors
  std::optional<Fringe> fringe;            // and this one's maps
  std::int64_t divisor = 1;
  unsigned depth = 0;  // the terms are summed over neighbourhoods, nested this deep
  unsigned least_edges = 0;

  bool is_only(Motif motif) const {
    return terms.size() == 1 && folded.empty() && terms[0].motif == motif;
  }
  // Its terms may then pass 128 bits.
  bool counts_large_maps() const { return fringe || !folded.empty(); }

  template <class AnyScene>
  Wide count(const AnyScene& scene) const {
    return sum(scene, depth) / divisor;
  }

 private:
  template <class AnyScene>
  Wide sum(const AnyScene& scene, unsigned levels) const {
    if (levels > 0) {
      const auto inner = [&](const AnyScene& around) { return Sums{{sum(around, levels - 1)}}; };
      return sum_over_neighbourhoods(scene, least_edges, inner).of[0];
    }
    Census<AnyScene> census(scene);
    Wide total = fringe ? census.over_edges(*fringe) : 0;
    for (const Term& term : terms) total += term.factor * census(term.motif);
    for (const auto& [pattern, factor] : folded)
      total += factor * count_maps_by_folding(scene, pattern);
    return total;
  }
};

// There is one for a clique and for up to five vertices; if it is not induced, for a Fringe, and
// for a pattern that can fold, as can all that it becomes when vertices coincide; and for any of
// these with more vertices that are next to all others.
std::optional<Formula> find_formula(const Pattern& pattern, bool is_induced);

}  // namespace ksweep::graph::subgraphs
