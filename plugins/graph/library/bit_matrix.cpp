#include "ksweep/graph/bit_matrix.hpp"

#include <algorithm>

namespace ksweep::graph {

// Every edge is in the list of its later end, so this gives the lower triangle and the later rows.
void MatrixFiller::fill_rows(const BitMatrix& matrix, Vertex root, VertexList later) {
  const VertexList columns = earlier_.neighbours(root);
  if (columns.size == 0) return;
  std::fill(matrix.row(0), matrix.row(columns.size + later.size), 0);
  for (Vertex i = 0; i < columns.size; ++i) column_[columns[i]] = i + 1;
  for (Vertex i = 0; i < columns.size + later.size; ++i) {
    const Vertex v = i < columns.size ? columns[i] : later[i - columns.size];
    const VertexList list = earlier_.neighbours(v);
    Word* row = matrix.row(i);
    // Hits are too common to predict, so they are gathered without a branch, a batch at a time.
    constexpr Vertex batch = 256;
    Vertex hits[batch];
    for (Vertex first = 0; first < list.size; first += batch) {
      const Vertex end = std::min(first + batch, list.size);
      Vertex count = 0;
      for (Vertex place = first; place < end; ++place) {
        const Vertex column = column_[list[place]];
        hits[count] = column - 1;
        count += column != 0;
      }
      for (Vertex hit = 0; hit < count; ++hit) row[hits[hit] / word_bits] |= bit_of(hits[hit]);
    }
  }
  for (const Vertex v : columns) column_[v] = 0;
}

void MatrixFiller::fill_lower(const BitMatrix& matrix, Vertex root) { fill_rows(matrix, root, {}); }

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
