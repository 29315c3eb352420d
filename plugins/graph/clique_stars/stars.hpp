// The stars of the cliques whose last vertex is one root, in memory that the caller gives. It
// neither allocates nor recurses.
#pragma once

#include <ksweep/graph/bit_matrix.hpp>

#include "clique_stars.hpp"

namespace ksweep::graph::clique_stars {

// A column for each of the root's neighbours, and a row for each earlier one; those come first.
struct RootMatrix : BitMatrix {
  Vertex rows = 0;
  const std::uint64_t* tags = nullptr;  // for each column
  std::uint64_t root_tag = 0;
};

// Calls visit(the sum of the clique's tags, its star as a set of columns). The star of a clique's
// part also holds the vertices that can extend it. `stars` has room for k - 2 rows.
template <class Visit>
KSWEEP_HOST_DEVICE void for_each_star(const RootMatrix& matrix, unsigned k, Word* stars,
                                      Visit visit) {
  struct Level {
    const Word* star;
    std::uint64_t tag_sum;
    Vertex end;  // only rows before it may be added
    unsigned word;
    Word left;  // of that word's candidates
  };
  const auto candidates = [](const Word* star, unsigned word, Vertex end) {
    return end / word_bits > word ? star[word] : star[word] & (bit_of(end) - 1);
  };
  Level levels[largest_k];
  for (Vertex second = k - 2; second < matrix.rows; ++second) {
    const Word* row = matrix.row(second);
    const std::uint64_t tag_sum = matrix.root_tag + matrix.tags[second];
    if (k == 2) {
      visit(tag_sum, row);
      continue;
    }
    levels[2] = {row, tag_sum, second, 0, candidates(row, 0, second)};
    for (unsigned held = 2; held >= 2;) {
      Level& here = levels[held];
      if (here.left == 0) {
        if (++here.word * word_bits < here.end) {
          here.left = candidates(here.star, here.word, here.end);
        } else {
          --held;
        }
        continue;
      }
      const Vertex added = here.word * word_bits + lowest_bit(here.left);
      here.left &= here.left - 1;
      Word* star = stars + std::size_t{held - 2} * matrix.stride;
      for (unsigned w = 0; w < matrix.stride; ++w) star[w] = here.star[w] & matrix.row(added)[w];
      if (held + 1 == k) {
        visit(here.tag_sum + matrix.tags[added], star);
        continue;
      }
      Vertex available = 0;
      for (unsigned w = 0; w * word_bits < added; ++w)
        available += count_bits(candidates(star, w, added));
      if (held + 1 + available < k) continue;
      levels[++held] = {star, here.tag_sum + matrix.tags[added], added, 0,
                        candidates(star, 0, added)};
    }
  }
}

}  // namespace ksweep::graph::clique_stars
