// A vertex's neighbourhood as a bit matrix, in which intersecting two sets is an AND.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ksweep/graph/csr.hpp"

// For a loop over a row's words. They are few, and nvcc's unrolling costs more than the loop.
#ifdef __CUDA_ARCH__
#define KSWEEP_NO_UNROLLING _Pragma("unroll 1")
#else
#define KSWEEP_NO_UNROLLING
#endif

namespace ksweep::graph {

using Word = std::uint64_t;
inline constexpr unsigned word_bits = 64;

KSWEEP_HOST_DEVICE inline unsigned words_for(Vertex bits) {
  return (bits + word_bits - 1) / word_bits;
}
KSWEEP_HOST_DEVICE inline Word bit_of(Vertex v) { return Word{1} << v % word_bits; }

// False for a `v` past the set's end.
KSWEEP_HOST_DEVICE inline bool has_bit(const Word* set, unsigned words, Vertex v) {
  return v / word_bits < words && (set[v / word_bits] & bit_of(v)) != 0;
}

KSWEEP_HOST_DEVICE inline unsigned count_bits(Word word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return std::popcount(word);
#endif
}

// `word` must not be zero.
KSWEEP_HOST_DEVICE inline unsigned lowest_bit(Word word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return std::countr_zero(word);
#endif
}

// The columns are the root's earlier neighbours. So are the first rows; the later neighbours may
// follow them.
struct BitMatrix {
  Word* words = nullptr;
  unsigned stride = 0;  // words from one row to the next

  KSWEEP_HOST_DEVICE Word* row(Vertex i) const { return words + std::size_t{i} * stride; }
};

// Fills bit matrices on the CPU. Each thread needs its own.
class MatrixFiller {
 public:
  explicit MatrixFiller(const Csr& earlier) : earlier_(earlier), column_(earlier.vertex_count, 0) {}

  // Only the bits below the diagonal.
  void fill_lower(const BitMatrix& matrix, Vertex root);
  void fill(const BitMatrix& matrix, Vertex root, VertexList later);

 private:
  void fill_rows(const BitMatrix& matrix, Vertex root, VertexList later);

  Csr earlier_;
  std::vector<Vertex> column_;  // plus one, so that zero means none
};

namespace detail {

template <class Work>
[[gnu::flatten]] auto inlined(const Work& work) {
  return work();
}

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("popcnt,bmi,bmi2")]] auto inlined_with_bit_instructions(
    const Work& work) {
  return work();
}
#endif

}  // namespace detail

// Calls work(), compiled for this CPU: baseline x86-64 has no instruction that counts bits.
template <class Work>
auto with_bit_instructions(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("bmi2")) return detail::inlined_with_bit_instructions(work);
#endif
  return detail::inlined(work);
}

}  // namespace ksweep::graph
