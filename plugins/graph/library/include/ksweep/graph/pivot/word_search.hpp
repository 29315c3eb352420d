// The end of the pivoting search on the CPU. Nearly all nodes have few rows left; once those are
// numbered anew, every set of the subtree is a single word.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ksweep/graph/pivot/node.hpp"
#include "ksweep/graph/set_operations.hpp"
#include "ksweep/graph/solo.hpp"

namespace ksweep::graph::pivot {

template <class Goal, class Sets = PortableSets>
class WordSearch {
 public:
  // Its subtrees are not handed on, so the limit on candidates keeps them short.
  static bool suits(const Node& node, Vertex candidate_count) {
    return candidate_count <= most_candidates && node.row_count + candidate_count <= word_bits;
  }

  // `candidates` and `members` are the node's sets.
  WordSearch(const BitMatrix& matrix, const Node& node, const Word* candidates,
             const Word* members) {
    Vertex columns[most_candidates];
    for (unsigned w = 0; w < matrix.stride; ++w) {
      for (Word bits = candidates[w]; bits != 0; bits &= bits - 1) {
        columns[column_count_++] = w * word_bits + lowest_bit(bits);
      }
    }
    for (unsigned i = 0; i < column_count_; ++i) add_row(matrix.row(columns[i]), columns);
    for (Vertex i = 0; Goal::maximal && i < node.row_count; ++i) {
      const Word* row = matrix.row(node.row(i));
      bool matters = !has_bit(candidates, matrix.stride, node.row(i));
      for (unsigned w = 0; w < matrix.stride; ++w) matters &= (members[w] & ~row[w]) == 0;
      if (matters) add_row(row, columns);
    }
  }

  // The current node is in plain variables. As a Frame it would live in memory, and copying it
  // there just after a change stalls the CPU for longer than all the rest takes.
  void run(Goal& goal, const Node& node) const {
    Frame stack[most_candidates + 1];
    Word rows = ~Word{0} >> (word_bits - row_count_);
    Columns candidates = bit_of(column_count_) - 1;
    Vertex held = node.held;
    Vertex pivots = node.pivots;
    for (unsigned level = 0;;) {
      Vertex pivot = 0;
      const Survey found = survey(Goal::maximal ? rows : candidates, candidates, pivot);
      Columns branches = candidates & ~rows_[pivot];
      if (goal.settle(Solo{}, Node{.held = held, .pivots = pivots}, found)) {
        if (level == 0) return;
        const Frame& frame = stack[--level];
        rows = frame.rows;
        candidates = frame.candidates;
        branches = frame.branches;
        held = frame.held;
        pivots = frame.pivots;
        pivot = frame.pivot;
      }
      const Vertex v = lowest_bit(branches);
      branches &= branches - 1;
      candidates &= ~bit_of(v);
      stack[level] = {rows, candidates, branches, held, pivots, pivot};
      level += branches != 0;
      candidates &= rows_[v];
      rows &= columns_[v];
      pivots += v == pivot;
      held += v != pivot;
    }
  }

 private:
  static constexpr Vertex most_candidates = 28;
  using Columns = std::uint32_t;

  struct Frame {
    Word rows;
    Columns candidates, branches;
    Vertex held, pivots, pivot;
  };

  void add_row(const Word* row, const Vertex* columns) {
    const Word bits = Sets::members(row, {columns, column_count_});
    if (row_count_ < column_count_) {
      columns_[row_count_] = bits;
    } else {
      for (unsigned i = 0; i < column_count_; ++i) columns_[i] |= (bits >> i & 1) << row_count_;
    }
    rows_[row_count_++] = bits;
  }

  // The rows are so few that vector code, with its reductions, is slower than this loop.
  Survey survey(Word rows, Columns candidates, Vertex& pivot) const {
    unsigned best = 0;  // the neighbours, above the row's number
    unsigned arcs = 0;
    for (Word left = rows; left != 0; left &= left - 1) {
      const unsigned row = lowest_bit(left);
      const unsigned neighbours = count_bits(rows_[row] & candidates);
      arcs += neighbours * (Word{candidates} >> row & 1);
      best = std::max(best, neighbours * word_bits + row);
    }
    pivot = best % word_bits;
    const Vertex count = count_bits(candidates);
    return {.candidates = count,
            .is_clique = arcs == count * (count - 1),
            .is_dominated = rows != 0 && best / word_bits == count,
            .lane_arcs = arcs};
  }

  Columns rows_[word_bits];        // the candidates come first
  Word columns_[most_candidates];  // the same bits, by column
  unsigned column_count_ = 0;
  unsigned row_count_ = 0;
};

// The Finisher for search.hpp.
template <class Sets>
struct WordFinisher {
  static bool is_brief(Vertex /*candidate_count*/) { return true; }

  template <class Goal>
  static bool finishes(Goal& goal, const OpenNode& open) {
    if (!WordSearch<Goal, Sets>::suits(open.node, open.candidate_count)) return false;
    WordSearch<Goal, Sets>(open.matrix, open.node, open.candidates, open.members)
        .run(goal, open.node);
    return true;
  }
};

}  // namespace ksweep::graph::pivot
