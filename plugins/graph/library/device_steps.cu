// The library's one use of CUB, which is slow to compile.
#include "ksweep/graph/device_steps.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

namespace ksweep::graph {
namespace {

// CUB's calls are made twice: to learn how much workspace they need, and with that workspace.
template <class Call>
void with_workspace(Run& run, const char* doing, Call call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), doing);
  const DeviceArray<std::byte> workspace(bytes);
  check_cuda(call(workspace.data(), bytes), doing);
  check_cuda(cudaStreamSynchronize(run.stream()), doing);
}

}  // namespace

void exclusive_sum(Run& run, const DeviceArray<std::uint64_t>& values) {
  with_workspace(run, "a prefix sum", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(workspace, bytes, values.data(), values.data(),
                                         values.size(), run.stream());
  });
}

void sort_by_bits(Run& run, DeviceArray<std::uint64_t>& keys, int first_bit, int end_bit) {
  if (keys.size() < 2 || first_bit == end_bit) return;
  DeviceArray<std::uint64_t> spare(keys.size());
  cub::DoubleBuffer<std::uint64_t> buffers(keys.data(), spare.data());
  with_workspace(run, "a sort", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, buffers, keys.size(), first_bit,
                                          end_bit, run.stream());
  });
  if (buffers.Current() == spare.data()) keys = std::move(spare);
}

VertexSorter::VertexSorter(Vertex count)
    : keys_(count), sorted_keys_(count), vertices_(count), sorted_vertices_(count) {
  std::size_t bytes = 0;
  check_cuda(sort(nullptr, bytes, nullptr), "sizing a sort");
  workspace_ = DeviceArray<std::byte>(bytes);
}

cudaError_t VertexSorter::sort(void* workspace, std::size_t& bytes, cudaStream_t stream) const {
  return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys_.data(), sorted_keys_.data(),
                                         vertices_.data(), sorted_vertices_.data(),
                                         static_cast<Vertex>(keys_.size()), 0, 32, stream);
}

void VertexSorter::sort(Run& run) const {
  std::size_t bytes = workspace_.bytes();
  check_cuda(sort(workspace_.data(), bytes, run.stream()), "sorting the vertices");
}

Vertex largest_degree(Run& run, const Csr& graph) {
  const DeviceArray<Vertex> result(1);
  run.zero(result);
  visit_indices(run, graph.vertex_count, [=, largest = result.data()] __device__(Vertex v) {
    atomicMax(largest, graph.degree(v));
  });
  return read_element(run, result.data());
}

DeviceArray<Vertex> by_falling_degree(Run& run, const Csr& graph) {
  auto keys = tabulate<std::uint64_t>(run, graph.vertex_count, [=] __device__(Vertex v) {
    return std::uint64_t{~graph.degree(v)} << 32 | v;
  });
  sort_by_bits(run, keys, 32, 64);
  return tabulate<Vertex>(run, keys.size(), [sorted = keys.data()] __device__(std::size_t i) {
    return static_cast<Vertex>(sorted[i]);
  });
}

}  // namespace ksweep::graph
