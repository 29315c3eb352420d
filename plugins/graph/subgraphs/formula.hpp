// A pattern's count in terms of the census.
#pragma once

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
  std::int64_t divisor = 1;
  unsigned depth = 0;  // the terms are summed over neighbourhoods, nested this deep
  unsigned least_edges = 0;

  Wide count(const Scene& scene) const { return sum(scene, depth) / divisor; }

 private:
  Wide sum(const Scene& scene, unsigned levels) const;
};

// There is one for a clique, for up to five vertices, and for a pattern that becomes such a one
// when vertices that are next to all others are taken away.
std::optional<Formula> find_formula(const Pattern& pattern, bool is_induced);

}  // namespace ksweep::graph::subgraphs
