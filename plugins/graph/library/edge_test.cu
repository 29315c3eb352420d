#include "ksweep/graph/edge_test.cuh"

#include <algorithm>

#include "ksweep/graph/device_steps.cuh"

namespace ksweep::graph {
namespace {

constexpr Vertex most_hubs = 32768;  // 128 MB, of which the first rows are used most

void set_hub_bits(Run& run, Csr hubs, unsigned* bits, unsigned stride) {
  hubs.arc_count = read_element(run, hubs.offsets + hubs.vertex_count);
  visit_arcs(run, hubs, [=] __device__(Vertex v, EdgeIndex arc) {
    const Vertex w = hubs.targets[arc];
    atomicOr(bits + v * stride + w / 32, 1U << w % 32);
  });
}

struct HubMatrix {
  Vertex count;
  unsigned stride;
  DeviceArray<unsigned> bits;

  HubMatrix(Run& run, const Csr& earlier)
      : count(std::min(earlier.vertex_count, most_hubs)),
        stride((count + 31) / 32),
        bits(std::size_t{count} * stride) {
    run.zero(bits);
    set_hub_bits(run, {earlier.offsets, earlier.targets, count}, bits.data(), stride);
  }
};

}  // namespace

EdgeTest make_edge_test(Run& run, const Csr& earlier) {
  const auto& hubs = run.shared<HubMatrix>(run, earlier);
  return {earlier, hubs.bits.data(), hubs.count, hubs.stride};
}

}  // namespace ksweep::graph
