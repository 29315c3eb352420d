// The operations on bit sets in which the CPU variants spend their time, in plain C++. simd.hpp has
// the same ones for vector units, and chooses among them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ksweep/graph/bit_matrix.hpp"

namespace ksweep::graph {

// A line is a cache line of bits.
inline constexpr unsigned line_words = 8;
inline constexpr unsigned line_bits = line_words * word_bits;

struct PortableSets {
  // With this many of a list's vertices in one line, count_common() is faster than members().
  static constexpr Vertex dense_line = 6;

  // Bit i says whether `set` holds vertices[i]. At most 64 vertices.
  static Word members(const Word* set, VertexList vertices) {
    Word found = 0;
    for (Vertex i = vertices.size; i-- > 0;) {
      found = found * 2 + (set[vertices[i] / word_bits] >> vertices[i] % word_bits & 1);
    }
    return found;
  }

  static std::uint64_t count_common(const Word* a, const Word* b, unsigned lines) {
    std::uint64_t count = 0;
    for (unsigned w = 0; w < lines * line_words; ++w) count += count_bits(a[w] & b[w]);
    return count;
  }

  // The edges within `set`, which has `words` words.
  static std::uint64_t count_edges(const BitPlanes& lower, const Word* set, unsigned words) {
    std::uint64_t count = 0;
    for (unsigned last = 0; last < words; ++last) {
      for (Word rows = set[last]; rows != 0; rows &= rows - 1) {
        const Vertex row = last * word_bits + lowest_bit(rows);
        for (unsigned w = 0; w <= last; ++w) count += count_bits(lower.plane(w)[row] & set[w]);
      }
    }
    return count;
  }
};

// Calls visit(first, found) for each 64 of `vertices`: bit i is for vertices[first + i].
template <class Sets, class Visit>
void for_each_word_of_members(const Word* set, VertexList vertices, Visit visit) {
  for (Vertex first = 0; first < vertices.size; first += word_bits) {
    const VertexList some{vertices.data + first, std::min(vertices.size - first, word_bits)};
    visit(first, Sets::members(set, some));
  }
}

template <class Sets>
std::uint64_t count_members(const Word* set, VertexList vertices) {
  std::uint64_t count = 0;
  for_each_word_of_members<Sets>(set, vertices,
                                 [&](Vertex /*first*/, Word found) { count += count_bits(found); });
  return count;
}

}  // namespace ksweep::graph
