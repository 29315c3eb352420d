// The set operations for x86's vector units, and the choice among them at run time. The build asks
// for no more than baseline x86-64, which cannot even count bits.
#pragma once

#include "ksweep/graph/set_operations.hpp"

#if defined(__x86_64__) && !defined(__CUDACC__)
#include <immintrin.h>
#define KSWEEP_AVX2 gnu::target("avx2,popcnt,bmi,bmi2")
#define KSWEEP_AVX512 gnu::target("avx512f,avx512vpopcntdq,avx2,popcnt,bmi,bmi2")
#endif

namespace ksweep::graph {

enum class Simd { portable, avx2, avx512 };

// The best that this CPU has, or $KSWEEP_SIMD if that is less. Fails the trial for an unknown name.
Simd simd_level();

#ifdef KSWEEP_AVX2

// AVX2 has no count of bits, so it is no faster than scalar code where the sets are short.
struct Avx2Sets : PortableSets {
  static constexpr Vertex dense_line = 4;

  [[KSWEEP_AVX2]] static Word members(const Word* set, VertexList vertices) {
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    Word found = 0;
    for (Vertex i = 0; i < vertices.size; i += 8) {
      const __m256i live = _mm256_cmpgt_epi32(_mm256_set1_epi32(vertices.size - i), lanes);
      const __m256i ids =
          _mm256_maskload_epi32(reinterpret_cast<const int*>(vertices.data + i), live);
      const __m256i words =
          _mm256_mask_i32gather_epi32(_mm256_setzero_si256(), reinterpret_cast<const int*>(set),
                                      _mm256_srli_epi32(ids, 5), live, 4);
      const __m256i on_top =
          _mm256_sllv_epi32(words, _mm256_andnot_si256(ids, _mm256_set1_epi32(31)));
      found |= static_cast<Word>(_mm256_movemask_ps(_mm256_castsi256_ps(on_top))) << i;
    }
    return found;
  }

  // Looks each half byte up in a table (Mula, Kurz and Lemire, 2018).
  [[KSWEEP_AVX2]] static std::uint64_t count_common(const Word* a, const Word* b, unsigned lines) {
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i low = _mm256_set1_epi8(15);
    __m256i sums = _mm256_setzero_si256();
    for (unsigned w = 0; w < lines * line_words; w += 4) {
      const __m256i both = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(a + w)) &
                           _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b + w));
      const __m256i bytes = _mm256_shuffle_epi8(table, both & low) +
                            _mm256_shuffle_epi8(table, _mm256_srli_epi16(both, 4) & low);
      sums += _mm256_sad_epu8(bytes, _mm256_setzero_si256());
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
  }
};

// GCC 12 takes the unused operand inside AVX-512's intrinsics for a fault (GCC bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"

// A set's own bits are the masks that select its rows, so no loop has to find them.
struct Avx512Sets {
  static constexpr Vertex dense_line = 2;

  [[KSWEEP_AVX512]] static Word members(const Word* set, VertexList vertices) {
    const Word all = _bzhi_u64(~Word{0}, vertices.size);
    Word found = 0;
    for (Vertex i = 0; i < vertices.size; i += 16) {
      const auto live = static_cast<__mmask16>(all >> i);
      const __m512i ids = _mm512_maskz_loadu_epi32(live, vertices.data + i);
      const __m512i words = _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), live,
                                                        _mm512_srli_epi32(ids, 5), set, 4);
      found |= Word{_mm512_test_epi32_mask(_mm512_rorv_epi32(words, ids), _mm512_set1_epi32(1))}
               << i;
    }
    return found;
  }

  [[KSWEEP_AVX512]] static std::uint64_t count_common(const Word* a, const Word* b,
                                                      unsigned lines) {
    __m512i sums = _mm512_setzero_si512();
    for (unsigned w = 0; w < lines * line_words; w += line_words) {
      sums += _mm512_popcnt_epi64(_mm512_loadu_si512(a + w) & _mm512_loadu_si512(b + w));
    }
    return _mm512_reduce_add_epi64(sums);
  }

  [[KSWEEP_AVX512]] static std::uint64_t count_edges(const BitPlanes& lower, const Word* set,
                                                     unsigned words) {
    __m512i sums = _mm512_setzero_si512();
    for (unsigned last = 0; last < words; ++last) {
      for (unsigned w = 0; w <= last; ++w) {
        const Word* rows = lower.plane(w) + last * word_bits;
        const __m512i columns = _mm512_set1_epi64(static_cast<long long>(set[w]));
        for (unsigned i = 0; i < word_bits; i += 8) {
          sums += _mm512_maskz_popcnt_epi64(static_cast<__mmask8>(set[last] >> i),
                                            _mm512_loadu_si512(rows + i) & columns);
        }
      }
    }
    return _mm512_reduce_add_epi64(sums);
  }
};

#pragma GCC diagnostic pop

namespace detail {

template <class Work>
[[gnu::flatten, KSWEEP_AVX2]] auto inlined_for_avx2(const Work& work) {
  return work(Avx2Sets{});
}

template <class Work>
[[gnu::flatten, KSWEEP_AVX512]] auto inlined_for_avx512(const Work& work) {
  return work(Avx512Sets{});
}

}  // namespace detail

#endif  // KSWEEP_AVX2

// Calls work(sets), where the type of `sets` has that level's operations. All that `work` calls is
// compiled for the level, except for recursion and OpenMP regions.
template <class Work>
auto with_simd([[maybe_unused]] Simd level, const Work& work) {
#ifdef KSWEEP_AVX2
  if (level == Simd::avx512) return detail::inlined_for_avx512(work);
  if (level == Simd::avx2) return detail::inlined_for_avx2(work);
#endif
  return detail::inlined([&] { return work(PortableSets{}); });
}

}  // namespace ksweep::graph
