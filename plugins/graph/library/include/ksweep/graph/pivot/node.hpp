// The state of a clique search with pivoting. search.hpp describes the search.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ksweep/graph/bit_matrix.hpp"
#include "ksweep/graph/orient.hpp"

namespace ksweep::graph::pivot {

// The bit matrices of all the roots, one after another.
struct Neighbourhoods {
  SplitLists lists;  // `later` is left empty by a search that needs no rows for it
  const std::uint64_t* starts = nullptr;
  Word* words = nullptr;

  KSWEEP_HOST_DEVICE VertexList later(Vertex root) const {
    return lists.later.arc_count == 0 ? VertexList{} : lists.later.neighbours(root);
  }
  KSWEEP_HOST_DEVICE Vertex columns(Vertex root) const { return lists.earlier.degree(root); }
  KSWEEP_HOST_DEVICE Vertex rows(Vertex root) const { return columns(root) + later(root).size; }
  KSWEEP_HOST_DEVICE std::uint64_t size(Vertex root) const {
    return std::uint64_t{rows(root)} * words_for(columns(root));
  }
  KSWEEP_HOST_DEVICE BitMatrix matrix(Vertex root) const {
    return {words + starts[root], words_for(columns(root))};
  }
};

// A clique that may grow. Two bit sets go with it: its candidates, and its members.
struct alignas(16) Node {
  // The rows that may be adjacent to all the members; null stands for 0, 1, 2, ...
  const Vertex* rows;
  Vertex row_count;
  Vertex rows_in_use;  // of the stack's, by this node and its ancestors
  Vertex held;         // members that were not pivots, the root included
  Vertex pivots;       // the other members
  Vertex pivot;
  Vertex branches;  // candidates that are not adjacent to the pivot, and not yet tried

  KSWEEP_HOST_DEVICE Vertex row(Vertex i) const { return rows != nullptr ? rows[i] : i; }
};

// What one pass over a node's rows finds.
struct Survey {
  Vertex candidates = 0;
  bool is_clique = true;        // the candidates are all adjacent, or there are none
  bool is_dominated = false;    // a vertex that is no candidate is adjacent to them all
  std::uint64_t lane_arcs = 0;  // this lane's share of twice the edges among the candidates
};

// A node whose pivot has just been chosen.
struct OpenNode {
  BitMatrix matrix;
  const Node& node;
  const Word *candidates, *members;
  Vertex candidate_count;
  Vertex kept_rows;  // those adjacent to all members and some candidate; 0 if not known
};

// One team's memory.
struct Stack {
  // A node that finds no room for its own rows goes on with its parent's, so this is no limit.
  static constexpr Vertex row_capacity = 4096;

  Node* nodes;
  Word* sets;
  Vertex* rows;
};

// The stacks of all the teams.
struct Stacks {
  Vertex most_columns = 0;
  Node* memory = nullptr;

  // Each level takes a candidate.
  KSWEEP_HOST_DEVICE std::size_t levels() const { return most_columns + std::size_t{1}; }
  KSWEEP_HOST_DEVICE std::size_t set_words() const {
    return levels() * 2 * words_for(most_columns);
  }
  // The size of one stack, in units of sizeof(Node).
  KSWEEP_HOST_DEVICE std::size_t units() const {
    const std::size_t bytes = set_words() * sizeof(Word) + Stack::row_capacity * sizeof(Vertex);
    return levels() + bytes / sizeof(Node) + 1;
  }

  KSWEEP_HOST_DEVICE Stack operator[](std::size_t team) const {
    Node* nodes = memory + team * units();
    auto* sets = reinterpret_cast<Word*>(nodes + levels());
    return {nodes, sets, reinterpret_cast<Vertex*>(sets + set_words())};
  }
};

}  // namespace ksweep::graph::pivot
