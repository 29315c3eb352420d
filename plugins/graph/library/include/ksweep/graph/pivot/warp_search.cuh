// The end of the pivoting search on the GPU. Nearly all nodes have few rows left. A warp numbers
// those anew, and then each lane opens a node of its own at a time, from a stack that they share.
#pragma once

#include <cstddef>

#include "ksweep/graph/pivot/word_node.cuh"
#include "ksweep/graph/team.cuh"

namespace ksweep::graph::pivot {

// A Finisher for search.hpp.
class WarpSearch {
 public:
  // A warp's shared memory: the matrix, and a stack of `capacity` nodes.
  KSWEEP_HOST_DEVICE static std::size_t bytes_for(unsigned capacity) {
    return sizeof(WordMatrix<32>) + capacity * sizeof(WordNode);
  }

  // Without `memory` it takes no node.
  __device__ WarpSearch(void* memory, unsigned capacity)
      : matrix_(static_cast<WordMatrix<32>*>(memory)), capacity_(capacity) {}

  __device__ static bool is_brief(Vertex candidate_count) { return candidate_count <= 18; }

  template <class Goal>
  __device__ bool finishes(Goal& goal, const OpenNode& open) const {
    if (matrix_ == nullptr || open.candidate_count > 32 ||
        open.kept_rows > open.candidate_count + 32) {
      return false;
    }
    __syncwarp();
    const unsigned outsiders = Goal::maximal ? list_outsiders(open) : 0;
    if (outsiders > 32) return false;
    list_candidates(open);
    __syncwarp();
    const bool is_column = lane() < open.candidate_count;
    const Vertex column = is_column ? matrix_->rows[lane()] : 0;
    renumber(open, column, outsiders);
    search(goal, open.node, start(open, column, outsiders));
    return true;
  }

 private:
  __device__ static unsigned lane() { return thread_in_block() % 32; }
  __device__ static unsigned rank(unsigned votes) { return __popc(votes & ((1U << lane()) - 1)); }
  __device__ static unsigned first_bits(unsigned count) {
    return count == 0 ? 0 : ~0U >> (32 - count);
  }
  __device__ WordNode* stack() const { return reinterpret_cast<WordNode*>(matrix_ + 1); }

  // These two put each row's old number where its bits will be.
  __device__ void list_candidates(const OpenNode& open) const {
    unsigned count = 0;
    KSWEEP_NO_UNROLLING
    for (unsigned half = 0; half < 2 * open.matrix.stride; ++half) {
      const auto bits = static_cast<unsigned>(open.candidates[half / 2] >> half % 2 * 32);
      if ((bits >> lane() & 1) != 0) matrix_->rows[count + rank(bits)] = half * 32 + lane();
      count += __popc(bits);
    }
  }

  __device__ unsigned list_outsiders(const OpenNode& open) const {
    unsigned count = 0;
    KSWEEP_NO_UNROLLING
    for (Vertex first = 0; first < open.node.row_count; first += 32) {
      const bool exists = first + lane() < open.node.row_count;
      const Vertex row = exists ? open.node.row(first + lane()) : 0;
      Word missed_members = 0;
      Word neighbours = 0;
      KSWEEP_NO_UNROLLING
      for (unsigned w = 0; w < open.matrix.stride; ++w) {
        missed_members |= open.members[w] & ~open.matrix.row(row)[w];
        neighbours |= open.candidates[w] & open.matrix.row(row)[w];
      }
      const bool matters = exists && missed_members == 0 && neighbours != 0 &&
                           !has_bit(open.candidates, open.matrix.stride, row);
      const unsigned votes = __ballot_sync(~0U, matters);
      if (matters && count + rank(votes) < 32) matrix_->rows[32 + count + rank(votes)] = row;
      count += __popc(votes);
    }
    return count;
  }

  // Each lane makes one column's bits, from each row in turn.
  __device__ void renumber(const OpenNode& open, Vertex column, unsigned outsiders) const {
    const Word* words = open.matrix.words + column / word_bits;
    const bool is_column = lane() < open.candidate_count;
    const auto has_column = [&](Vertex row) {
      return is_column && (words[std::size_t{row} * open.matrix.stride] & bit_of(column)) != 0;
    };
    unsigned own = 0;
#pragma unroll 4
    for (unsigned i = 0; i < open.candidate_count; ++i) {
      own |= unsigned{has_column(matrix_->rows[i])} << i;
    }
    unsigned own_outsiders = 0;
    unsigned outsider_row = 0;
#pragma unroll 4
    for (unsigned i = 0; i < outsiders; ++i) {
      const bool is_adjacent = has_column(matrix_->rows[32 + i]);
      own_outsiders |= unsigned{is_adjacent} << i;
      const unsigned row = __ballot_sync(~0U, is_adjacent);
      if (i == lane()) outsider_row = row;
    }
    __syncwarp();
    matrix_->rows[lane()] = own;
    matrix_->rows[32 + lane()] = outsider_row;
    matrix_->outsiders_of[lane()] = own_outsiders;
  }

  // Stacks each branch of the top as a node of its own, so that all start at once.
  __device__ unsigned start(const OpenNode& open, Vertex column, unsigned outsiders) const {
    const bool is_branch = lane() < open.candidate_count &&
                           !has_bit(open.matrix.row(open.node.pivot), open.matrix.stride, column);
    const unsigned branches = __ballot_sync(~0U, is_branch);
    const unsigned done = branches & ((1U << lane()) - 1);
    if (is_branch) {
      stack()[__popc(done)] = {
          .candidates = first_bits(open.candidate_count) & ~done,
          .excluded = done,
          .outsiders = first_bits(outsiders),
          .branches = 1U << lane(),
          .pivot = static_cast<std::uint16_t>(column == open.node.pivot ? lane() : 32)};
    }
    return __popc(branches);
  }

  template <class Goal>
  __device__ void search(Goal& goal, const Node& top, unsigned height) const {
    while (height > 0) {
      // A lane adds at most one node a step. Near the limit one goes on alone, depth first.
      const int room = static_cast<int>(capacity_ - WordNode::most_depth - 1 - height);
      const unsigned taken = min(min(height, 32U), static_cast<unsigned>(max(room, 1)));
      height -= taken;
      __syncwarp();
      WordNode node{};
      WordNode child{};
      if (lane() < taken) {
        node = stack()[height + lane()];
        child = node.next_child(*matrix_);
        child.open(*matrix_, goal, top);
      }
      __syncwarp();
      height = push(node, height);
      height = push(child, height);
    }
  }

  __device__ unsigned push(const WordNode& node, unsigned height) const {
    const unsigned votes = __ballot_sync(~0U, node.branches != 0);
    if (node.branches != 0) stack()[height + rank(votes)] = node;
    return height + __popc(votes);
  }

  WordMatrix<32>* matrix_;
  unsigned capacity_;
};

}  // namespace ksweep::graph::pivot
