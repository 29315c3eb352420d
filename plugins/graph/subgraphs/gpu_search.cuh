// A search on the GPU: a warp follows a plan from one root, and its lanes share the last level.
#pragma once

#include <ksweep/sdk/run.hpp>
#include <vector>

#include "gpu_passes.hpp"
#include "gpu_rows.cuh"
#include "plan.hpp"

namespace ksweep::graph::subgraphs {

// Some of the candidates of one level, given the matches before it.
struct Piece {
  Vertex matches[most_vertices - 1];
  unsigned level;
  Vertex first, end;
};

struct Progress {
  Tally total;
  std::uint64_t claimed, handed_on;
};

// Where matches are written, by their `originals`.
struct Finds {
  const Vertex* originals = nullptr;
  Vertex* matches = nullptr;
  std::uint64_t* count = nullptr;  // it may pass `wanted`
  std::uint64_t wanted = 0;
};

// A counted set's size for one match of the last listed level.
struct alignas(16) Memo {
  std::uint64_t stamp;
  Vertex vertex, size;
};

// What the kernel is given.
struct SearchJob {
  Plan plan;
  Csr graph, earlier;
  BitRows rows;
  const Vertex* triangles;  // on each arc of `earlier`
  Mask on_edges;            // the counted sets whose sizes are among those
  Vertex* memory;
  std::size_t warp_words;
  std::size_t set_starts[Plan::most_sets];  // in a warp's memory
  Memo* memos;
  unsigned warp_memos;
  int memo_tables[Plan::most_counted];  // negative for a set that has none
  std::uint64_t first_stamp;
  Mask may_hold[Plan::most_counted];  // the levels before the last whose matches may be in the set
  unsigned count_order[Plan::most_counted];
  unsigned vital_count;  // if one of these first counted sets is empty, there is no match
  const Piece* pieces;   // null for a piece at each root
  std::uint64_t piece_count;
  Piece* handed_on;
  Progress* progress;
  Finds finds;
};

// Right for any numbering of the vertices, and fast for one by falling degree.
class GpuSearch {
 public:
  // Takes the plan that a sample of its paths through this graph shows to be cheapest.
  GpuSearch(Run& run, const std::vector<Plan>& plans, const GpuScene& scene);

  // For a plan with Goal::count.
  Tally count(Run& run) const;
  // For one with Goal::list. Which matches it finds may differ from run to run.
  void find(Run& run, const Finds& finds) const;

 private:
  Tally search(Run& run, const Finds& finds) const;

  SearchJob job_{};
  Launch launch_;
  DeviceArray<std::uint32_t> rows_;
  EdgeTriangles triangles_;
  DeviceArray<Progress> progress_{1};
};

}  // namespace ksweep::graph::subgraphs
