// The problem of counting the cliques of k vertices, and its variants' entry points.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ksweep/graph/problem.hpp"

namespace ksweep::graph::cliques {

inline constexpr unsigned largest_k = 64;
// Above this k, the cliques are too many to list, and only pivoting is compiled.
inline constexpr unsigned largest_listed_k = 6;
// The database holds signed 64-bit integers. Sums that reach this value stay there.
inline constexpr std::uint64_t too_many = std::uint64_t{1} << 63;

struct Answer {
  std::uint64_t count;
  std::uint64_t overflows;  // if not zero, `count` means nothing
};

struct Problem : GraphProblem {
  Output<Answer> answer;

  explicit Problem(Setup& setup) : GraphProblem(setup), answer(setup.output<Answer>(1)) {}
  void check(Check& check) const;
  void save(const Save& save) const;
};

inline unsigned clique_size(const Context& trial) { return static_cast<unsigned>(trial.size("k")); }
inline bool should_pivot(const Context& trial) {
  return trial.size("k") >= trial.size("pivot_from");
}

// Calls use(constant), where the constant's type holds `k`.
template <unsigned constant = 3, class Use>
auto with_constant_k(unsigned k, Use use) {
  if constexpr (constant < largest_listed_k) {
    if (k != constant) return with_constant_k<constant + 1>(k, use);
  }
  return use(std::integral_constant<unsigned, constant>{});
}

void add_bitset(Kernel<Problem>& kernel);
void add_simple(Kernel<Problem>& kernel);
void add_openmp(Kernel<Problem>& kernel);

}  // namespace ksweep::graph::cliques
