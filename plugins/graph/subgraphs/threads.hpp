// A search on the CPU: threads share the arcs, and follow a plan from each.
#pragma once

#include <deque>
#include <ksweep/graph/ranked.hpp>
#include <span>

#include "search.hpp"

namespace ksweep::graph::subgraphs {

// A row of bits for each vertex that is next to one in 256: at most 32 bytes an arc.
struct Hubs {
  Array<Word> rows;
  Vertex count = 0;

  explicit Hubs(const Csr& ranked);
  SearchGraph beside(const Csr& ranked) const { return {ranked, rows.data(), count}; }
};

// One thread's search and its memory. Aligned so that no two threads write to one cache line.
class alignas(64) Searcher {
 public:
  Searcher(const Plan& plan, const SearchGraph& graph) : search(plan, graph, memory_) {
    const size_t longest = graph.vertex_count == 0 ? 0 : graph.degree(0);
    for (unsigned s = 0; s < plan.set_count; ++s) {
      const Plan::Set& set = plan.sets[s];
      if (set.is_stored) {
        marks_[s].assign(words_for(graph.vertex_count) + line_words, 0);
        if (s >= most_vertices) members_[s].resize(longest + line_words * 2);
      }
      if (set.stable_level >= 0) sizes_[s].assign(RememberedSize::slots, {});
      memory_[s] = {members_[s].data(), marks_[s].data(), sizes_[s].data()};
    }
  }

  Search search;

 private:
  Array<Vertex> members_[Plan::most_sets];
  Array<Word> marks_[Plan::most_sets];
  Array<RememberedSize> sizes_[Plan::most_sets];
  SetMemory memory_[Plan::most_sets];
};

class ThreadedSearch {
 public:
  ThreadedSearch(const Plan& plan, const RankedLists& graph, const Hubs& hubs);
  ThreadedSearch(const ThreadedSearch&) = delete;

  // For a plan with Goal::count.
  Tally count();
  // For one with Goal::list. Fills `out` with matches, by the input's numbers, as far as there are
  // any, and returns how many.
  size_t find(std::span<Vertex> out);

 private:
  template <class Work>
  void share_arcs(Work work);

  Plan plan_;
  RankedLists graph_;
  std::deque<Searcher> searchers_;  // one for each thread
};

}  // namespace ksweep::graph::subgraphs
