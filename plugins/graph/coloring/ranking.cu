// This sort is part of the timed run, so unlike the graph library's it neither allocates nor waits.
#include "ranking.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <ksweep/graph/device_steps.cuh>

namespace ksweep::graph::coloring {

Ranking::Ranking(Vertex count)
    : keys_(count), sorted_keys_(count), vertices_(count), sorted_vertices_(count) {
  std::size_t bytes = 0;
  check_cuda(sort(nullptr, bytes, nullptr), "sizing a sort");
  workspace_ = DeviceArray<std::byte>(bytes);
}

cudaError_t Ranking::sort(void* workspace, std::size_t& bytes, cudaStream_t stream) const {
  return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys_.data(), sorted_keys_.data(),
                                         vertices_.data(), sorted_vertices_.data(),
                                         static_cast<Vertex>(keys_.size()), 0, 32, stream);
}

Order Ranking::rank(Run& run, const Csr& graph, std::uint32_t* states) const {
  OrderKey* keys = keys_.data();
  Vertex* vertices = vertices_.data();
  visit_indices(run, graph.vertex_count, [=] __device__(Vertex v) {
    keys[v] = order_key(v, graph.degree(v));
    vertices[v] = v;
  });
  std::size_t bytes = workspace_.bytes();
  check_cuda(sort(workspace_.data(), bytes, run.stream()), "sorting the vertices");
  const Order order{sorted_keys_.data(), sorted_vertices_.data()};
  visit_indices(run, graph.vertex_count, [=] __device__(Vertex place) {
    states[order.vertices[place]] = uncolored | place;
  });
  return order;
}

}  // namespace ksweep::graph::coloring
