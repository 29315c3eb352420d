// The end of the pivoting search on the CPU. Nearly all nodes have few rows left; once those are
// numbered anew, every set of the subtree is a single word.
#pragma once

#include <algorithm>

#include "ksweep/graph/pivot/node.hpp"
#include "ksweep/graph/solo.hpp"

namespace ksweep::graph::pivot {

template <class Goal>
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

  void run(Goal& goal, const Node& node) const {
    const Word all_rows = ~Word{0} >> (word_bits - row_count_);
    Frame stack[most_candidates + 1];
    Frame frame{bit_of(column_count_) - 1, all_rows, 0, node.held, node.pivots, 0};
    for (unsigned level = 0;;) {
      if (!open(goal, frame)) {
        if (level == 0) return;
        frame = stack[--level];
      }
      const Vertex v = lowest_bit(frame.branches);
      frame.branches &= frame.branches - 1;
      frame.candidates &= ~bit_of(v);
      stack[level] = frame;
      level += frame.branches != 0;
      frame.candidates &= adjacent_[v];
      frame.rows &= adjacent_[v];
      frame.pivots += v == frame.pivot;
      frame.held += v != frame.pivot;
    }
  }

 private:
  static constexpr Vertex most_candidates = 28;

  struct Frame {
    Word candidates, rows, branches;
    Vertex held, pivots, pivot;
  };

  void add_row(const Word* row, const Vertex* columns) {
    Word bits = 0;
    for (unsigned i = 0; i < column_count_; ++i) {
      const Word bit = row[columns[i] / word_bits] >> columns[i] % word_bits & 1;
      bits |= bit << i;
      if (row_count_ >= column_count_) adjacent_[i] |= bit << row_count_;
    }
    adjacent_[row_count_++] = bits;
  }

  // False if the goal has settled the frame.
  bool open(Goal& goal, Frame& frame) const {
    Survey survey{.candidates = count_bits(frame.candidates)};
    const Word rows = Goal::maximal ? frame.rows : frame.candidates;
    unsigned best = 0;  // the neighbours, above the row's number
    for (Word left = rows; left != 0; left &= left - 1) {
      const unsigned row = lowest_bit(left);
      const unsigned neighbours = count_bits(adjacent_[row] & frame.candidates);
      survey.lane_arcs += neighbours * (frame.candidates >> row & 1);
      best = std::max(best, neighbours * word_bits + row);
    }
    survey.is_clique = survey.lane_arcs == survey.candidates * (survey.candidates - 1);
    survey.is_dominated = rows != 0 && best / word_bits == survey.candidates;
    if (goal.settle(Solo{}, Node{.held = frame.held, .pivots = frame.pivots}, survey)) return false;
    frame.pivot = best % word_bits;
    frame.branches = frame.candidates & ~adjacent_[frame.pivot];
    return true;
  }

  Word adjacent_[word_bits];  // the candidates come first
  unsigned column_count_ = 0;
  unsigned row_count_ = 0;
};

}  // namespace ksweep::graph::pivot
