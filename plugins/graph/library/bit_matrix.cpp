#include "ksweep/graph/bit_matrix.hpp"

#include <algorithm>

#include "ksweep/graph/hub_rows.hpp"
#include "ksweep/graph/simd.hpp"

namespace ksweep::graph {

MatrixFiller::MatrixFiller(const Csr& earlier) : MatrixFiller(HubRows{earlier}) {}

MatrixFiller::MatrixFiller(const HubRows& hubs)
    : earlier_(hubs.earlier),
      hub_words_(hubs.words),
      hub_count_(hubs.count),
      simd_(simd_level()),
      marks_(words_for(earlier_.vertex_count), 0),
      first_column_(marks_.size()) {}

// `columns` are the root's that come before v. A hub's row is asked for each of them; of any other
// vertex, the list is short, and is looked up among the root's marks.
template <class Sets, class WordAt>
void MatrixFiller::fill_row(Vertex v, VertexList columns, unsigned words, WordAt word_at) const {
  if (v < hub_count_) {
    word_at(words - 1) = 0;
    for_each_word_of_members<Sets>(
        hub_words_ + HubRows::start(v), columns,
        [&](Vertex first, Word found) { word_at(first / word_bits) = found; });
    return;
  }
  for (unsigned w = 0; w < words; ++w) word_at(w) = 0;
  const VertexList list = earlier_.neighbours(v);
  for_each_word_of_members<Sets>(marks_.data(), list, [&](Vertex first, Word found) {
    for (; found != 0; found &= found - 1) {
      const Vertex hit = list[first + lowest_bit(found)];
      const Vertex column =
          first_column_[hit / word_bits] + count_bits(marks_[hit / word_bits] & (bit_of(hit) - 1));
      word_at(column / word_bits) |= bit_of(column);
    }
  });
}

// Every edge is in the list of its later end, so this gives the lower triangle and the later rows.
template <class WordAt>
void MatrixFiller::fill_words(Vertex root, VertexList later, WordAt word_at) {
  const VertexList columns = earlier_.neighbours(root);
  if (columns.size == 0) return;
  for (Vertex i = columns.size; i-- > 0;) {
    marks_[columns[i] / word_bits] |= bit_of(columns[i]);
    first_column_[columns[i] / word_bits] = i;
  }
  const HubRows hubs{earlier_, hub_words_, hub_count_};
  with_simd(simd_, [&]<class Sets>(Sets) {
    for (Vertex i = 0; i < columns.size + later.size; ++i) {
      const bool is_column = i < columns.size;
      if (is_column) hubs.prefetch_after(earlier_.offsets[root] + i);
      fill_row<Sets>(is_column ? columns[i] : later[i - columns.size],
                     columns.first(std::min(i, columns.size)),
                     words_for(std::min(i + 1, columns.size)),
                     [&](unsigned w) -> Word& { return word_at(i, w); });
    }
  });
  for (const Vertex v : columns) marks_[v / word_bits] = 0;
}

void MatrixFiller::fill_planes(const BitPlanes& planes, Vertex root) {
  fill_words(root, {}, [planes](Vertex i, unsigned w) -> Word& { return planes.plane(w)[i]; });
}

void MatrixFiller::fill_lower(const BitMatrix& matrix, Vertex root) { fill_rows(matrix, root, {}); }

void MatrixFiller::fill_rows(const BitMatrix& matrix, Vertex root, VertexList later) {
  std::fill(matrix.row(0), matrix.row(earlier_.degree(root) + later.size), 0);
  fill_words(root, later, [matrix](Vertex i, unsigned w) -> Word& { return matrix.row(i)[w]; });
}

void MatrixFiller::fill(const BitMatrix& matrix, Vertex root, VertexList later) {
  fill_rows(matrix, root, later);
  for (Vertex i = 0; i < earlier_.degree(root); ++i) {
    for (unsigned w = 0; w < words_for(i); ++w) {
      for (Word bits = matrix.row(i)[w]; bits != 0; bits &= bits - 1) {
        matrix.row(w * word_bits + lowest_bit(bits))[i / word_bits] |= bit_of(i);
      }
    }
  }
}

}  // namespace ksweep::graph
