// Counts cliques in the lower triangle of a bit matrix by listing all but their last vertex, as
// kClist does with lists (Danisch, Balalau and Sozio, 2018). For the CPU and the GPU.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cliques.hpp"
#include "ksweep/graph/bit_matrix.hpp"

namespace ksweep::graph::cliques {

// The common neighbours of `members` vertices. Its words are made when they are read, so a thread
// needs no memory for them, however long the rows are.
template <unsigned members>
struct Common {
  Common<members - 1> others;
  const Word* row;

  KSWEEP_HOST_DEVICE Word operator[](unsigned w) const { return others[w] & row[w]; }
};

template <>
struct Common<0> {
  KSWEEP_HOST_DEVICE Word operator[](unsigned /*w*/) const { return ~Word{0}; }
};

// The cliques of `size` vertices in `set`, whose last vertex has its bit in `last_mask`.
template <unsigned size, unsigned members>
KSWEEP_HOST_DEVICE std::uint64_t count_within(const BitMatrix& matrix, const Common<members>& set,
                                              unsigned words, Word last_mask = ~Word{0}) {
  std::conditional_t<size == 1, unsigned, std::uint64_t> count = 0;
  KSWEEP_NO_UNROLLING
  for (unsigned w = 0; w < words; ++w) {
    Word bits = set[w] & last_mask;
    if constexpr (size == 1) {
      count += count_bits(bits);
    } else {
      for (; bits != 0; bits &= bits - 1) {
        const Common<members + 1> narrowed{set, matrix.row(w * word_bits + lowest_bit(bits))};
        count += count_within<size - 1>(matrix, narrowed, w + 1);
      }
    }
  }
  return count;
}

// The k-cliques that end in row `i` and the matrix's root.
template <unsigned k>
KSWEEP_HOST_DEVICE std::uint64_t count_in_row(const BitMatrix& matrix, Vertex i,
                                              Word last_mask = ~Word{0}) {
  return count_within<k - 2>(matrix, Common<1>{{}, matrix.row(i)}, i / word_bits + 1, last_mask);
}

// Calls use(constant), where the constant's type holds `k`.
template <unsigned constant = 3, class Use>
auto with_constant_k(unsigned k, Use use) {
  if constexpr (constant < largest_listed_k) {
    if (k != constant) return with_constant_k<constant + 1>(k, use);
  }
  return use(std::integral_constant<unsigned, constant>{});
}

}  // namespace ksweep::graph::cliques
