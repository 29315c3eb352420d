// Counts the triangles within a set of a bit matrix's rows on the tensor cores, whose one-bit
// product intersects 16 rows with 8 others at once. For one whole warp.
#pragma once

#include <cstdint>

#include "listing_rows.cuh"

// Later GPUs only emulate the instruction.
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1000
#define KSWEEP_HAS_BIT_TILES
#endif

namespace ksweep::graph::cliques {

inline constexpr unsigned tile_height = 16;

#ifdef KSWEEP_HAS_BIT_TILES

inline constexpr unsigned tile_width = 8, tile_words = 4;

// Each lane holds four of the 16 x 8 sums.
struct Tile {
  unsigned sums[4] = {};

  // Lane 4g + t gives word t of the left rows g and g + 8, and of the right row g.
  __device__ void add(Word upper, Word lower, Word right) {
    const auto low = [](Word word) { return static_cast<unsigned>(word); };
    asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(low(upper)), "r"(low(lower)), "r"(low(upper >> 32)), "r"(low(lower >> 32)),
          "r"(low(right)), "r"(low(right >> 32)));
  }
};

// Row 0, which is empty, pads them to whole tiles.
template <class Set>
__device__ unsigned list_members(const Set& set, unsigned words, std::uint16_t* members) {
  const unsigned lane = thread_in_block() % 32;
  unsigned count = 0;
  __syncwarp();
  KSWEEP_NO_UNROLLING
  for (unsigned w = 0; w < words; ++w) {
    const Word word = set[w];
#pragma unroll
    for (unsigned half = 0; half < word_bits; half += 32) {
      const auto bits = static_cast<unsigned>(word >> half);
      if ((bits >> lane & 1) != 0) {
        members[count + __popc(bits & ((1U << lane) - 1))] = w * word_bits + half + lane;
      }
      count += __popc(bits);
    }
  }
  if (lane < tile_height) members[count + lane] = 0;
  __syncwarp();
  return count;
}

// This lane's share. The matrix must be zero above its diagonal.
template <class Set>
__device__ std::uint64_t count_triangles(const BitMatrix& matrix, const Set& set, unsigned words,
                                         std::uint16_t* members) {
  const unsigned count = list_members(set, words, members);
  if (count < 3) return 0;
  const unsigned group = thread_in_block() % 32 / tile_words;
  const unsigned own = thread_in_block() % tile_words;
  const auto row = [&](unsigned v) { return matrix.words + v * matrix.stride; };
  // The first words are the same for all the tiles of a band, and most often the only ones.
  const unsigned own_word = min(own, words - 1);
  const Word own_set = own < words ? set[own] : 0;
  std::uint64_t total = 0;
  KSWEEP_NO_UNROLLING
  for (unsigned band = 0; band < count; band += tile_height) {
    const Word* upper = row(members[band + group]);
    const Word* lower = row(members[band + group + tile_height / 2]);
    const Word own_upper = upper[own_word] & own_set;
    const Word own_lower = lower[own_word] & own_set;
    unsigned in_band = 0;
    KSWEEP_NO_UNROLLING
    for (unsigned first = 0; first < min(band + tile_height, count); first += tile_width) {
      // A product with a row of one bit tells which pairs are edges.
      const unsigned v = members[first + group];
      Tile common;
      Tile adjacent;
      common.add(own_upper, own_lower, row(v)[own_word]);
      adjacent.add(own_upper, own_lower, v / word_bits == own ? bit_of(v) : 0);
      if (words > tile_words) {
        const unsigned last_word = members[min(first + tile_width, count) - 1] / word_bits;
        KSWEEP_NO_UNROLLING
        for (unsigned start = tile_words; start <= last_word; start += tile_words) {
          const unsigned w = min(start + own, words - 1);
          const Word within = start + own < words ? set[w] : 0;
          common.add(upper[w] & within, lower[w] & within, row(v)[w]);
          adjacent.add(upper[w] & within, lower[w] & within, v / word_bits == w ? bit_of(v) : 0);
        }
      }
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) in_band += common.sums[i] * adjacent.sums[i];
    }
    total += in_band;
  }
  return total;
}

// This lane's share of the k-cliques that end in row `i` and the matrix's root.
template <unsigned k>
__device__ std::uint64_t count_in_row_by_tiles(const BitMatrix& matrix, Vertex i,
                                               std::uint16_t* members) {
  const Common<1> set{{}, matrix.row(i)};
  if constexpr (k == 5) {
    return count_triangles(matrix, set, i / word_bits + 1, members);
  } else {
    static_assert(k == 6);
    std::uint64_t count = 0;
    KSWEEP_NO_UNROLLING
    for (unsigned w = 0; w <= i / word_bits; ++w) {
      for (Word bits = set[w]; bits != 0; bits &= bits - 1) {
        const Common<2> narrowed{set, matrix.row(w * word_bits + lowest_bit(bits))};
        count += count_triangles(matrix, narrowed, w + 1, members);
      }
    }
    return count;
  }
}

#endif  // KSWEEP_HAS_BIT_TILES

}  // namespace ksweep::graph::cliques
