#include "ksweep/graph/edge_test.cuh"

#include <algorithm>

#include "ksweep/graph/team.cuh"

namespace ksweep::graph {
namespace {

constexpr Vertex most_hubs = 32768;  // 128 MB, of which the first rows are used most

// A warp takes a row.
__global__ void set_hub_bits(Csr earlier, Vertex count, unsigned* bits, unsigned stride) {
  const Team warp(32);
  for (const std::size_t v : warp.grid_tasks(count)) {
    // No test reads past the diagonal.
    unsigned* row = bits + v * stride;
    for (const unsigned word : warp.share<unsigned>(v / 32 + 1)) row[word] = 0;
    warp.sync();
    const VertexList list = earlier.neighbours(v);
    for (const Vertex i : warp.share(list.size)) atomicOr(row + list[i] / 32, 1U << list[i] % 32);
  }
}

struct HubMatrix {
  Vertex count;
  unsigned stride;
  DeviceArray<unsigned> bits;

  HubMatrix(Run& run, const Csr& earlier)
      : count(std::min(earlier.vertex_count, most_hubs)),
        stride((count + 31) / 32),
        bits(std::size_t{count} * stride) {
    run.launch({.block = 256}, set_hub_bits, earlier, count, bits, stride);
  }
};

}  // namespace

EdgeTest make_edge_test(Run& run, const Csr& earlier) {
  const auto& hubs = run.shared<HubMatrix>(run, earlier);
  return {earlier, hubs.bits.data(), hubs.count, hubs.stride};
}

}  // namespace ksweep::graph
