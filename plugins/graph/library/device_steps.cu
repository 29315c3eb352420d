// The library's one use of CUB, which is slow to compile.
#include "ksweep/graph/device_steps.cuh"

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

#include "ksweep/graph/degree_order.cuh"

namespace ksweep::graph {
namespace {

// CUB's calls are made twice: to learn how much workspace they need, and with that workspace.
template <class Call>
void with_workspace(const char* doing, Call call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), doing);
  const DeviceArray<std::byte> workspace(bytes);
  check_cuda(call(workspace.data(), bytes), doing);
}

// A stable sort by keys that are at most `largest`.
void sort_pairs(Run& run, DeviceArray<Vertex>& keys, DeviceArray<Vertex>& values, Vertex largest) {
  if (keys.size() < 2 || largest == 0) return;
  DeviceArray<Vertex> spare_keys(keys.size());
  DeviceArray<Vertex> spare_values(keys.size());
  cub::DoubleBuffer<Vertex> key_buffers(keys.data(), spare_keys.data());
  cub::DoubleBuffer<Vertex> value_buffers(values.data(), spare_values.data());
  with_workspace("a sort", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, key_buffers, value_buffers,
                                           keys.size(), 0,
                                           static_cast<int>(std::bit_width(largest)), run.stream());
  });
  if (key_buffers.Current() == spare_keys.data()) keys = std::move(spare_keys);
  if (value_buffers.Current() == spare_values.data()) values = std::move(spare_values);
}

// Each list keeps the order that its arcs have.
DeviceCsr group_by_source(Run& run, DeviceArcs arcs, Vertex vertex_count) {
  sort_pairs(run, arcs.sources, arcs.targets, vertex_count - 1);
  const Vertex* sources = arcs.sources.data();
  const EdgeIndex count = arcs.sources.size();
  return {tabulate<EdgeIndex>(run, vertex_count + std::size_t{1},
                              [=] __device__(Vertex v) { return count_below(sources, count, v); }),
          std::move(arcs.targets)};
}

}  // namespace

void exclusive_sum(Run& run, const DeviceArray<std::uint64_t>& values) {
  with_workspace("a prefix sum", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(workspace, bytes, values.data(), values.data(),
                                         values.size(), run.stream());
  });
}

void sort_by_bits(Run& run, DeviceArray<std::uint64_t>& keys, int first_bit, int end_bit) {
  if (keys.size() < 2 || first_bit == end_bit) return;
  DeviceArray<std::uint64_t> spare(keys.size());
  cub::DoubleBuffer<std::uint64_t> buffers(keys.data(), spare.data());
  with_workspace("a sort", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, buffers, keys.size(), first_bit,
                                          end_bit, run.stream());
  });
  if (buffers.Current() == spare.data()) keys = std::move(spare);
}

template <class Key>
void sort_by_keys(Run& run, Key* keys, std::uint64_t* values, std::size_t count, Vertex largest) {
  if (count < 2 || largest == 0) return;
  const DeviceArray<Key> spare_keys(count);
  const DeviceArray<std::uint64_t> spare_values(count);
  cub::DoubleBuffer<Key> key_buffers(keys, spare_keys.data());
  cub::DoubleBuffer<std::uint64_t> value_buffers(values, spare_values.data());
  with_workspace("a sort", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, key_buffers, value_buffers, count, 0,
                                           static_cast<int>(std::bit_width(largest)), run.stream());
  });
  if (value_buffers.Current() == values) return;
  check_cuda(cudaMemcpyAsync(values, spare_values.data(), spare_values.bytes(),
                             cudaMemcpyDeviceToDevice, run.stream()));
}

template void sort_by_keys(Run&, std::uint16_t*, std::uint64_t*, std::size_t, Vertex);
template void sort_by_keys(Run&, std::uint32_t*, std::uint64_t*, std::size_t, Vertex);

DeviceCsr lists_of(Run& run, DeviceArcs arcs, Vertex vertex_count) {
  sort_pairs(run, arcs.targets, arcs.sources, vertex_count - 1);
  return group_by_source(run, std::move(arcs), vertex_count);
}

DeviceCsr transposed(Run& run, const Csr& graph) {
  DeviceArcs turned{DeviceArray<Vertex>(graph.arc_count), DeviceArray<Vertex>(graph.arc_count)};
  visit_arcs(run, graph,
             [=, sources = turned.sources.data(), targets = turned.targets.data()] __device__(
                 Vertex v, EdgeIndex arc) {
               sources[arc] = graph.targets[arc];
               targets[arc] = v;
             });
  return group_by_source(run, std::move(turned), graph.vertex_count);
}

DeviceArray<Vertex> arc_sources(Run& run, const Csr& graph) {
  DeviceArray<Vertex> sources(graph.arc_count);
  visit_arcs(run, graph,
             [source = sources.data()] __device__(Vertex v, EdgeIndex arc) { source[arc] = v; });
  return sources;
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
  const auto tally =
      tally_over<1>(run, graph.vertex_count, [=] __device__(Vertex v, Tally<1> & own) {
        if (graph.degree(v) > own.largest) own.largest = graph.degree(v);
      });
  return static_cast<Vertex>(tally.largest);
}

DeviceArray<Vertex> by_falling_degree(Run& run, const Csr& graph) {
  return std::move(DeviceDegreeOrder(run, graph).vertices);
}

}  // namespace ksweep::graph
