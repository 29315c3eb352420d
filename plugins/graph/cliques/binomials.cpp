#include <cmath>

#include "goal.hpp"

namespace ksweep::graph::cliques {

std::vector<std::uint64_t> binomials(EdgeIndex edges, unsigned k) {
  const auto largest_clique = static_cast<size_t>(std::sqrt(2.0 * edges)) + 1;
  const size_t width = k + 1;
  std::vector<std::uint64_t> table((largest_clique + 1) * width, 0);
  for (size_t n = 0; n <= largest_clique; ++n) {
    table[n * width] = 1;
    for (size_t r = 1; n > 0 && r < width; ++r) {
      table[n * width + r] = capped_sum(table[(n - 1) * width + r - 1], table[(n - 1) * width + r]);
    }
  }
  return table;
}

}  // namespace ksweep::graph::cliques
