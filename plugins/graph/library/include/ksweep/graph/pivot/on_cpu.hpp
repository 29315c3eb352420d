// Runs the pivoting search with OpenMP.
#pragma once

#include <omp.h>

#include <vector>

#include "ksweep/graph/pivot/search.hpp"
#include "ksweep/graph/pivot/word_search.hpp"
#include "ksweep/graph/simd.hpp"

namespace ksweep::graph::pivot {

class CpuSearch {
 public:
  CpuSearch(Run& run, const SplitLists& lists);

  // Each thread works on a copy of `goal` in each round, and ends with its publish().
  template <class Goal>
  void operator()(const Goal& goal) {
    fill_matrices();
    Counters counters;
    const Round first{.task_count = neighbourhoods_.lists.earlier.vertex_count,
                      .counters = &counters};
    play_rounds(first, queues_, [&](const Round& round) {
      counters = {};
#pragma omp parallel
      with_simd(simd_, [&](auto sets) { play<decltype(sets)>(goal, round); });
      return counters.tasks;
    });
  }

 private:
  template <class Sets, class Goal>
  void play(Goal goal, Round round) const {
    const int thread = omp_get_thread_num();
    round.team_count = omp_get_num_threads();
    Search<Solo, Goal, WordFinisher<Sets>> search(Solo{}, goal, neighbourhoods_, round,
                                                  stacks_[thread]);
    // Most roots of a sparse graph take less time than a contended atomic, so they go in batches.
    const std::uint64_t batch = round.task_count / (round.team_count * 1024) + 1;
    for (std::uint64_t first = thread, end = first + 1; first < round.task_count;) {
      for (; first < end && first < round.task_count; ++first) search.run_task(first);
      first = round.team_count + atomic_add(&round.counters->claimed, batch);
      end = first + batch;
    }
    goal.publish(Solo{});
  }

  void fill_matrices();

  Simd simd_ = simd_level();
  Neighbourhoods neighbourhoods_;
  Stacks stacks_;
  Queues queues_;
  std::vector<MatrixFiller> fillers_;
  Array<std::uint64_t> starts_;
  Array<Word> matrix_words_, queue_words_;
  Array<Task> tasks_;
  Array<Node> stack_memory_;
};

}  // namespace ksweep::graph::pivot
