#include "ksweep/graph/pivot/on_cpu.hpp"

#include <algorithm>

#include "ksweep/graph/hub_rows.hpp"

namespace ksweep::graph::pivot {

CpuSearch::CpuSearch(Run& run, const SplitLists& lists)
    : neighbourhoods_{lists},
      fillers_(run.threads(), MatrixFiller(make_hub_rows(run, lists.earlier))) {
  std::uint64_t words = 0;
  starts_.reserve(lists.earlier.vertex_count);
  for (Vertex root = 0; root < lists.earlier.vertex_count; ++root) {
    starts_.push_back(words);
    words += neighbourhoods_.size(root);
    stacks_.most_columns = std::max(stacks_.most_columns, neighbourhoods_.columns(root));
  }
  matrix_words_.resize(words);
  neighbourhoods_.starts = starts_.data();
  neighbourhoods_.words = matrix_words_.data();

  stack_memory_.resize(stacks_.units() * run.threads());
  stacks_.memory = stack_memory_.data();

  queues_.capacity = run.threads() * std::uint64_t{1024};
  tasks_.resize(queues_.task_count());
  queue_words_.resize(queues_.word_count());
  queues_.tasks = tasks_.data();
  queues_.words = queue_words_.data();
}

void CpuSearch::fill_matrices() {
#pragma omp parallel for schedule(dynamic, 32)
  for (Vertex root = 0; root < neighbourhoods_.lists.earlier.vertex_count; ++root) {
    fillers_[omp_get_thread_num()].fill(neighbourhoods_.matrix(root), root,
                                        neighbourhoods_.later(root));
  }
}

}  // namespace ksweep::graph::pivot
