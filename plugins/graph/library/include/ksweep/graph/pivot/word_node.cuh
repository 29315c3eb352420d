// The pivoting search for one GPU thread, in a subtree so narrow that every set is 32 bits.
#pragma once

#include <cstdint>

#include "ksweep/graph/pivot/node.hpp"

namespace ksweep::graph::pivot {

// Up to `width` columns, and as many outsiders: rows that are no column.
template <unsigned width>
struct WordMatrix {
  unsigned rows[2 * width];      // the columns' own, and from `width` on the outsiders'
  unsigned outsiders_of[width];  // the outsiders' bits, by column
};

// What a goal needs of a team, for one thread.
struct Lane {
  __device__ static bool is_leader() { return true; }
  __device__ static std::uint64_t sum(std::uint64_t value) { return value; }
};

struct WordNode {
  // No open node has a candidate that is adjacent to all the others, so a child has two fewer.
  static constexpr unsigned most_depth = 16;

  unsigned candidates;
  unsigned excluded, outsiders;  // the other columns and rows that are adjacent to all members
  unsigned branches;
  std::uint8_t held, pivots;  // beyond those of the subtree's top
  std::uint16_t pivot;

  // Takes one branch off this node.
  template <unsigned width>
  __device__ WordNode next_child(const WordMatrix<width>& matrix) {
    const unsigned v = highest_bit(branches);
    branches ^= 1U << v;
    WordNode child = *this;
    child.add_member(matrix, v, v == pivot);
    candidates ^= 1U << v;
    excluded |= 1U << v;
    return child;
  }

  // Chooses the pivot and the branches. There are none if the goal has settled the node.
  template <unsigned width, class Goal>
  __device__ void open(const WordMatrix<width>& matrix, Goal& goal, const Node& top) {
    const unsigned count = __popc(candidates);
    unsigned best = 0;       // one more than the neighbours, above the row's number
    unsigned universal = 0;  // candidates that are adjacent to all the others
    unsigned arcs = 0;
    for (unsigned left = Goal::maximal ? candidates | excluded : candidates; left != 0;) {
      const unsigned row = highest_bit(left);
      left ^= 1U << row;
      const unsigned adjacent = matrix.rows[row] & candidates;
      const unsigned neighbours = __popc(adjacent);
      arcs += neighbours;
      if ((adjacent ^ candidates) == 1U << row) {
        universal |= candidates & 1U << row;
      } else {
        best = max(best, (neighbours + 1) << 8 | row);
      }
    }
    for (unsigned left = Goal::maximal ? outsiders : 0; left != 0;) {
      const unsigned row = highest_bit(left);
      left ^= 1U << row;
      best = max(best, (__popc(matrix.rows[width + row] & candidates) + 1) << 8 | (width + row));
    }
    const Survey survey{.candidates = count,
                        .is_clique = universal == candidates,
                        .is_dominated = best >> 8 > count,
                        .lane_arcs = Goal::maximal ? 0 : arcs};
    branches = 0;
    if (goal.settle(Lane{}, Node{.held = top.held + held, .pivots = top.pivots + pivots}, survey)) {
      return;
    }
    for (; universal != 0; universal ^= 1U << highest_bit(universal)) {
      add_member(matrix, highest_bit(universal), true);
    }
    pivot = best & 0xFF;
    const unsigned alive =
        pivot < width ? (candidates | excluded) >> pivot : outsiders >> (pivot - width);
    if ((alive & 1) == 0) pivot = highest_bit(candidates);
    branches = candidates & ~matrix.rows[pivot];
  }

 private:
  template <unsigned width>
  __device__ void add_member(const WordMatrix<width>& matrix, unsigned v, bool is_pivot) {
    candidates &= matrix.rows[v];
    excluded &= matrix.rows[v];
    outsiders &= matrix.outsiders_of[v];
    pivots += is_pivot;
    held += !is_pivot;
  }
};

// The most rows of a root that one thread searches: it then has at most 324 maximal cliques.
inline constexpr Vertex most_light_rows = 16;

template <class Goal>
__device__ void search_light_root(Goal& goal, const Neighbourhoods& all, Vertex root) {
  const Vertex columns = all.columns(root);
  const Vertex outsiders = all.rows(root) - columns;
  const BitMatrix whole = all.matrix(root);
  WordMatrix<most_light_rows> matrix;
  for (Vertex i = 0; i < columns; ++i) {
    matrix.rows[i] = static_cast<unsigned>(*whole.row(i));
    matrix.outsiders_of[i] = 0;
  }
  for (Vertex i = 0; i < outsiders; ++i) {
    unsigned bits = columns > 0 ? static_cast<unsigned>(*whole.row(columns + i)) : 0;
    matrix.rows[most_light_rows + i] = bits;
    for (; bits != 0; bits ^= 1U << highest_bit(bits)) {
      matrix.outsiders_of[highest_bit(bits)] |= 1U << i;
    }
  }
  const Node top{.held = 1};
  WordNode stack[most_light_rows / 2];
  WordNode node{.candidates = (1U << columns) - 1, .outsiders = (1U << outsiders) - 1};
  for (unsigned level = 0;;) {
    node.open(matrix, goal, top);
    if (node.branches == 0) {
      if (level == 0) return;
      node = stack[--level];
    }
    const WordNode child = node.next_child(matrix);
    if (node.branches != 0) stack[level++] = node;
    node = child;
  }
}

}  // namespace ksweep::graph::pivot
