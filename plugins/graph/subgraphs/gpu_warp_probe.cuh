// Estimates a whole search's cost from one random path, to choose among plans. Every lane must call
// it.
#pragma once

#include "gpu_warp_search.cuh"
#include "random_path.hpp"

namespace ksweep::graph::subgraphs {

class WarpProbe : WarpSearch {
 public:
  using WarpSearch::WarpSearch;

  __device__ float estimate(RandomPath path) {
    // Roughly, a warp's instructions for a match, for a read while making a set, for counting a
    // set, and for one lane's test of an edge.
    constexpr float match_cost = 150, read_cost = 60, count_cost = 100, test_cost = 0.6F;
    Choice choice = path.root(job_.graph);
    float paths[most_vertices] = {choice.weight};
    float cost = 0;
    for (unsigned level = 0;;) {
      reads_ = 0;
      const bool goes_on = !is_taken(choice.vertex) && match(level, choice.vertex);
      cost += paths[level] * (match_cost + read_cost * reads_);
      if (!goes_on) return cost;
      const Plan::Level& next = plan_.levels[++level];
      const VertexList candidates = bound_of(next.bounds).cut(trail_.sets[next.candidates]);
      if (candidates.size == 0) return cost;
      choice = path.step(level, candidates);
      paths[level] = paths[level - 1] * choice.weight;
      if (level < last_) continue;
      const unsigned warps = (candidates.size + warp_size - 1) / warp_size;
      return cost + paths[level - 1] * warps * count_cost * (1 + plan_.counted_count) +
             paths[level] * test_cost * tests_for(choice.vertex, paths);
    }
  }

 private:
  // About how many edges count_rest() tests for v.
  __device__ float tests_for(Vertex v, const float* paths) const {
    float tests = 0;
    for (unsigned i = 0; i < plan_.counted_count; ++i) {
      const Plan::Set& set = plan_.sets[plan_.counted[i].set];
      if (set.level < last_ || holds(job_.on_edges, i)) continue;
      const Bound bound = counted_bound(i, v);
      const float degree = bound.cut(job_.graph.neighbours(v)).size;
      if (set.wanted == only(last_)) {
        tests += set.avoided == 0 ? 0 : 2 * degree;
        continue;
      }
      float misses = 1;
      if (job_.memo_tables[i] >= 0) {
        // All candidates are in this list, and a warp waits for any of its lanes that misses.
        const float possible = trail_.sets[lowest(plan_.levels[last_].adjacent)].size;
        misses =
            min(1.0F, possible * (2 * paths[set.stable_level] / paths[last_] + 1.0F / memo_slots));
      }
      tests += misses * min(static_cast<float>(bound.cut(trail_.sets[set.parent]).size),
                            degree * (set.parent < most_vertices ? 1 : 2 * lookup_cost));
    }
    return tests;
  }
};

}  // namespace ksweep::graph::subgraphs
