// A frontier that spreads along arcs, round by round, inside one cooperative launch, so that a
// round costs a barrier and no trip to the host. A vertex joins as pieces of its list, which the
// teams of the whole grid share: a hub holds no one up. While the frontier is small, one block runs
// the rounds alone, with its far cheaper barrier.
#pragma once

#include <cooperative_groups.h>

#include <cstdint>
#include <ksweep/sdk/cuda.hpp>

#include "ksweep/graph/arena.hpp"
#include "ksweep/graph/csr.hpp"
#include "ksweep/graph/team.cuh"

namespace ksweep::graph {

// A frontier's memory. Each vertex may join at most once in a launch.
class FrontierQueue {
 public:
  static constexpr Vertex piece_length = 128;

  struct alignas(16) Piece {
    EdgeIndex first_arc;
    Vertex source, length;
  };
  struct alignas(8) Round {
    std::uint32_t first_piece, piece_count;
  };
  // Three rounds take turns: one is read, one is filled and one is cleared.
  struct View {
    Piece* pieces;
    Round* rounds;
  };

  explicit FrontierQueue(const Csr& graph) {
    const std::size_t pieces = graph.vertex_count + graph.arc_count / piece_length;
    bytes_ = allocate_together(
        [&](Arena& arena) { view_ = {arena.take<Piece>(pieces), arena.take<Round>(3)}; });
  }
  View view() const { return view_; }

 private:
  DeviceArray<std::byte> bytes_;
  View view_{};
};

class Frontier {
 public:
  // Every thread of the grid must make one, and waits for the others.
  __device__ Frontier(const Csr& graph, FrontierQueue::View queue)
      : graph_(graph), pieces_(queue.pieces), rounds_(queue.rounds) {
    if (thread_in_grid() == 0) rounds_[0] = rounds_[1] = {};
    cooperative_groups::this_grid().sync();
  }

  // Any thread may add a vertex for the next call of spread().
  __device__ void push(Vertex v) const {
    const EdgeIndex first_arc = graph_.offsets[v];
    const Vertex degree = graph_.degree(v);
    if (degree == 0) return;
    Piece* piece = pieces_ + filled_from_ + reserve((degree - 1) / piece_length + 1);
    for (Vertex done = 0; done < degree; done += piece_length) {
      *piece++ = {first_arc + done, v, min(degree - done, piece_length)};
    }
  }

  // Calls joins(source, target) for each arc out of the frontier; the targets for which it is true
  // are the next round's frontier. Returns when that is empty, straight after a grid barrier.
  // Every thread of the grid must call it.
  template <class Joins>
  __device__ void spread(Joins joins, const Team& team = Team()) {
    for (;;) {
      cooperative_groups::this_grid().sync();
      const Round round = begin_round(thread_in_grid() == 0);
      if (round.piece_count == 0) return;
      if (!suits_one_block(team, round)) {
        for (const auto i : team.grid_tasks(round.piece_count)) {
          follow(team, pieces_[round.first_piece + i], joins);
        }
      } else if (block_in_grid() == 0) {
        const Round rest = Frontier(*this).spread_in_block(team, round, joins);
        if (thread_in_block() == 0) rounds_[filling_] = rest;
      }
    }
  }

 private:
  using Piece = FrontierQueue::Piece;
  using Round = FrontierQueue::Round;
  static constexpr Vertex piece_length = FrontierQueue::piece_length;

  __device__ static bool suits_one_block(const Team& team, Round round) {
    return round.piece_count <= team.count_in_block();
  }

  // Returns the first round that is empty or too large.
  template <class Joins>
  __device__ Round spread_in_block(const Team& team, Round round, Joins joins) {
    __shared__ Round rounds[3];
    rounds_ = rounds;
    if (thread_in_block() == 0) rounds[0] = rounds[1] = rounds[2] = {filled_from_, 0};
    __syncthreads();
    while (round.piece_count > 0 && suits_one_block(team, round)) {
      for (const auto i : team.block_tasks(round.piece_count)) {
        follow(team, pieces_[round.first_piece + i], joins);
      }
      __syncthreads();
      round = begin_round(thread_in_block() == 0);
    }
    return round;
  }

  // Follows a barrier, and returns the round that has just been filled.
  __device__ Round begin_round(bool keeps_the_books) {
    const Round round = rounds_[filling_];
    filling_ = (filling_ + 1) % 3;
    filled_from_ = round.first_piece + round.piece_count;
    if (keeps_the_books) {
      rounds_[filling_].first_piece = filled_from_;
      rounds_[(filling_ + 1) % 3].piece_count = 0;
    }
    return round;
  }

  // A lane tests a few arcs before it acts on any, so that their trips to memory overlap.
  template <class Joins>
  __device__ void follow(const Team& team, Piece piece, Joins joins) const {
    constexpr unsigned batch = 4;
    const Vertex* list = graph_.targets + piece.first_arc;
    for (Vertex first = team.lane(); first < piece.length; first += batch * team.size()) {
      Vertex targets[batch];
      bool joined[batch];
      const auto exists = [&](unsigned i) { return first + i * team.size() < piece.length; };
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) {
        targets[i] = exists(i) ? list[first + i * team.size()] : 0;
      }
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) joined[i] = exists(i) && joins(piece.source, targets[i]);
#pragma unroll
      for (unsigned i = 0; i < batch; ++i) {
        if (joined[i]) push(targets[i]);
      }
    }
  }

  // Most vertices are one piece, and those of a warp share one atomic.
  __device__ std::uint32_t reserve(std::uint32_t count) const {
    std::uint32_t* total = &rounds_[filling_].piece_count;
    if (count > 1) return atomicAdd(total, count);
    const auto together = cooperative_groups::coalesced_threads();
    const std::uint32_t first = together.thread_rank() == 0 ? atomicAdd(total, together.size()) : 0;
    return together.shfl(first, 0) + together.thread_rank();
  }

  Csr graph_;
  Piece* pieces_;
  Round* rounds_;
  unsigned filling_ = 0;
  std::uint32_t filled_from_ = 0;
};

}  // namespace ksweep::graph
