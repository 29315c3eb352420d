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
  std::int64_t divisor = 1;
  unsigned depth = 0;  // the terms are summed over neighbourhoods, nested this deep
  unsigned least_edges = 0;

  Wide count(const Scene& scene) const { return sum(scene, depth) / divisor; }

 private:
  Wide sum(const Scene& scene, unsigned levels) const;
};

// There is one for a clique and for up to five vertices; if it is not induced, for a pattern that
// can fold, as can all that it becomes when vertices coincide; and for any of these with more
// vertices that are next to all others.
std::optional<Formula> find_formula(const Pattern& pattern, bool is_induced);

}  // namespace ksweep::graph::subgraphs
