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

#ifdef __CUDACC__
// `word` must not be zero.
__device__ inline unsigned highest_bit(unsigned word) { return 31 - __clz(static_cast<int>(word)); }
__device__ inline unsigned highest_bit(Word word) {
  return word_bits - 1 - __clzll(static_cast<long long>(word));
}
#endif

// The columns are the root's earlier neighbours. So are the first rows; the later neighbours may
// follow them.
struct BitMatrix {
  Word* words = nullptr;
  unsigned stride = 0;  // words from one row to the next

  KSWEEP_HOST_DEVICE Word* row(Vertex i) const { return words + std::size_t{i} * stride; }
};

// The lower triangle of such a matrix, stored so that one vector holds the same word of many rows.
struct BitPlanes {
  Word* words = nullptr;
  std::size_t height = 0;  // words from one plane to the next

  // Whole words of rows, and a line more, or the planes would compete for the same places in cache.
  static std::size_t height_for(Vertex rows) {
    return std::size_t{words_for(rows)} * word_bits + 8;
  }
  // Word `w` of every row.
  Word* plane(unsigned w) const { return words + w * height; }
};

struct HubRows;
enum class Simd;

// Fills bit matrices on the CPU. Each thread needs its own.
class MatrixFiller {
 public:
  explicit MatrixFiller(const Csr& earlier);
  // Several times as fast on a graph that has hubs.
  explicit MatrixFiller(const HubRows& hubs);

  // Only the bits below the diagonal.
  void fill_lower(const BitMatrix& matrix, Vertex root);
  // The same; a row's words beyond the diagonal's are left as they are.
  void fill_planes(const BitPlanes& planes, Vertex root);
  void fill(const BitMatrix& matrix, Vertex root, VertexList later);

 private:
  void fill_rows(const BitMatrix& matrix, Vertex root, VertexList later);
  template <class WordAt>
  void fill_words(Vertex root, VertexList later, WordAt word_at);
  template <class Sets, class WordAt>
  void fill_row(Vertex v, VertexList columns, unsigned words, WordAt word_at) const;

  Csr earlier_;
  const Word* hub_words_;
  Vertex hub_count_;
  Simd simd_;
  std::vector<Word> marks_;           // the root's list as a set; empty between roots
  std::vector<Vertex> first_column_;  // for each word of marks_ that is not zero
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

// On the CPU: calls each(vertex) for the `bits` of word number `word` of a bitmap.
template <class Each>
void for_each_bit(Vertex word, Word bits, Each each) {
  for (; bits != 0; bits &= bits - 1) each(word * 64 + std::countr_zero(bits));
}

}  // namespace ksweep::graph
