// Runs the pivoting search on the GPU: a warp to a subtree, and a launch to a round. The lightest
// roots get a thread each.
#pragma once

#include "ksweep/graph/balance.cuh"
#include "ksweep/graph/edge_test.cuh"
#include "ksweep/graph/pivot/search.hpp"
#include "ksweep/graph/pivot/warp_search.cuh"
#include "ksweep/graph/scratch.hpp"

namespace ksweep::graph::pivot {

// The bound keeps the registers few enough for any block.
template <class Goal>
__global__ void __launch_bounds__(1024)
    play_round(Goal goal, Neighbourhoods neighbourhoods, Round round, Stacks stacks,
               unsigned word_nodes) {
  extern __shared__ unsigned warp_memory[];
  const Team team(32);
  if (team.is_spare()) return;
  std::byte* own = reinterpret_cast<std::byte*>(warp_memory) +
                   team.index_in_block() * WarpSearch::bytes_for(word_nodes);
  Search search(team, goal, neighbourhoods, round, stacks[team.index_in_grid()],
                WarpSearch(team.size() == 32 ? own : nullptr, word_nodes));
  for_each_claimed(team, round.task_count, &round.counters->claimed,
                   [&](std::uint64_t task) { search.run_task(task); });
  goal.publish(team);
}

template <class Goal>
__global__ void search_light_roots(Goal goal, Neighbourhoods all, Vertex first) {
  for (const std::size_t i : grid_stride(all.lists.earlier.vertex_count - first)) {
    search_light_root(goal, all, first + i);
  }
  goal.publish(Team(32));
}

// The part that is the same for every goal.
class GpuMemory {
 public:
  GpuMemory(Run& run, const SplitLists& lists);
  // Makes room for as many of `resident_blocks` as memory allows, or for the trial's own grid.
  void choose_grid(Run& run, unsigned resident_blocks);

 protected:
  void fill_matrices(Run& run) const;
  Round first_round() const;
  Stacks stacks() const { return {most_columns_, stack_memory_.data()}; }
  Queues queues() const { return {tasks_.data(), queue_words_.data(), queue_capacity}; }

  Neighbourhoods neighbourhoods_;
  DeviceArray<Counters> counters_{1};
  Vertex heavy_roots_ = 0;  // the others are all light
  unsigned word_nodes_;     // in a warp's stack
  Launch launch_;

 private:
  static constexpr std::uint64_t queue_capacity = 1 << 20;

  EdgeTest edge_test_;
  Vertex most_columns_ = 0;
  std::size_t matrix_words_ = 0;
  std::uint64_t team_count_ = 0;
  Scratch<Node>& stack_memory_;
  Scratch<Task>& tasks_;
  Scratch<Word>& queue_words_;
};

template <class Goal>
class GpuSearch : GpuMemory {
 public:
  GpuSearch(Run& run, const SplitLists& lists) : GpuMemory(run, lists) {
    choose_grid(run, run.resident_blocks(play_round<Goal>, launch_));
  }

  // Each thread works on a copy of `goal` in each round, and ends with its publish().
  void operator()(Run& run, const Goal& goal) const {
    fill_matrices(run);
    run.launch({.block = 256}, search_light_roots<Goal>, goal, neighbourhoods_, heavy_roots_);
    play_rounds(first_round(), queues(), [&](const Round& round) {
      run.zero(counters_);
      run.launch(launch_, play_round<Goal>, goal, neighbourhoods_, round, stacks(), word_nodes_);
      std::uint64_t offered = 0;
      run.copy(&offered, &counters_.data()->tasks, 1);
      return offered;
    });
  }
};

}  // namespace ksweep::graph::pivot
