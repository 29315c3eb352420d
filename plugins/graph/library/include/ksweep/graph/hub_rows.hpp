// The hubs' lists as rows of bits, on the CPU. Most pairs within a neighbourhood are two hubs, and
// one load then says whether they are adjacent. edge_test.cuh does the same on the GPU.
#pragma once

#include <cstddef>
#include <ksweep/sdk/run.hpp>

#include "ksweep/graph/set_operations.hpp"

namespace ksweep::graph {

struct HubRows {
  Csr earlier;
  const Word* words = nullptr;
  Vertex count = 0;  // the vertices below it are hubs

  // A row ends with the line that its own vertex is in.
  static unsigned lines(Vertex hub) { return hub / line_bits + 1; }
  static std::size_t start(Vertex hub) {
    return std::size_t{lines(hub)} * (hub + hub % line_bits) * (line_words / 2);
  }
  const Word* row(Vertex hub) const { return words + start(hub); }

  // For a walk along the arcs of `earlier`, which reads each target's row or list. They lie far
  // apart, and finding a list takes two dependent loads. GCC drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch_after(EdgeIndex arc) const {
    if (arc + 16 >= earlier.arc_count) return;
    __builtin_prefetch(earlier.offsets + earlier.targets[arc + 16]);
    const Vertex v = earlier.targets[arc + 6];
    const void* first = v < count ? static_cast<const void*>(row(v)) : earlier.neighbours(v).data;
    __builtin_prefetch(first);
    __builtin_prefetch(static_cast<const char*>(first) + 64);
  }
};

// For a variant's constructor. `earlier` is from orient.hpp; the problem's trials share the result.
HubRows make_hub_rows(Run& run, const Csr& earlier);

}  // namespace ksweep::graph
