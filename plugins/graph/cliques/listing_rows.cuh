// Counts cliques in the lower triangle of a bit matrix by listing all but their last vertex, as
// kClist does with lists (Danisch, Balalau and Sozio, 2018). For one GPU thread.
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

  __device__ Word operator[](unsigned w) const { return others[w] & row[w]; }
};

template <>
struct Common<0> {
  __device__ Word operator[](unsigned /*w*/) const { return ~Word{0}; }
};

// The cliques of `size` vertices in `set`, whose last vertex has its bit in `last_mask`.
template <unsigned size, unsigned members>
__device__ std::uint64_t count_within(const BitMatrix& matrix, const Common<members>& set,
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
__device__ std::uint64_t count_in_row(const BitMatrix& matrix, Vertex i, Word last_mask) {
  return count_within<k - 2>(matrix, Common<1>{{}, matrix.row(i)}, i / word_bits + 1, last_mask);
}

}  // namespace ksweep::graph::cliques
