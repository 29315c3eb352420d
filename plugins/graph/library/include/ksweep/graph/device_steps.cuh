// Whole-array steps for preparing a trial on the GPU. They use a block of their own, not the
// trial's, and may wait for the GPU, so they do not belong in an async run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ksweep/sdk/run.hpp>

#include "ksweep/graph/balance.cuh"
#include "ksweep/graph/device_graph.hpp"

namespace ksweep::graph {

// Replaces each value by the sum of those before it.
void exclusive_sum(Run& run, const DeviceArray<std::uint64_t>& values);
// A stable sort by the bits from `first_bit` up to `end_bit`.
void sort_by_bits(Run& run, DeviceArray<std::uint64_t>& keys, int first_bit, int end_bit);
// A stable sort of `values` by `keys`, which are at most `largest`, and are left in no useful
// order. A Key has 16 or 32 bits.
template <class Key>
void sort_by_keys(Run& run, Key* keys, std::uint64_t* values, std::size_t count, Vertex largest);

// Arcs as two arrays in step.
struct DeviceArcs {
  DeviceArray<Vertex> sources, targets;
};

// Adjacency lists, each in rising order, from arcs in any order.
DeviceCsr lists_of(Run& run, DeviceArcs arcs, Vertex vertex_count);
// The graph with every arc turned round.
DeviceCsr transposed(Run& run, const Csr& graph);
// The vertex that each arc leaves.
DeviceArray<Vertex> arc_sources(Run& run, const Csr& graph);

// A stable sort of vertices by their keys. Unlike the other steps, it allocates only when it is
// made and never waits, so an async run may use it.
class VertexSorter {
 public:
  explicit VertexSorter(Vertex count);

  // The caller fills these before each sort.
  std::uint32_t* keys() const { return keys_.data(); }
  Vertex* vertices() const { return vertices_.data(); }

  void sort(Run& run) const;
  const std::uint32_t* sorted_keys() const { return sorted_keys_.data(); }
  const Vertex* sorted_vertices() const { return sorted_vertices_.data(); }

 private:
  cudaError_t sort(void* workspace, std::size_t& bytes, cudaStream_t stream) const;

  DeviceArray<std::uint32_t> keys_, sorted_keys_;
  DeviceArray<Vertex> vertices_, sorted_vertices_;
  DeviceArray<std::byte> workspace_;
};

Vertex largest_degree(Run& run, const Csr& graph);
// The vertices by falling degree; ties keep their order.
DeviceArray<Vertex> by_falling_degree(Run& run, const Csr& graph);

template <class T>
T read_element(Run& run, const T* on_gpu) {
  T value{};
  run.copy(&value, on_gpu, 1);
  return value;
}

// Several sums and a maximum, for one launch and one wait.
template <unsigned count>
struct Tally {
  std::uint64_t sums[count];
  std::uint64_t largest;
};

namespace detail {

template <class Visit>
__global__ void index_kernel(std::size_t count, Visit visit) {
  for (const std::size_t i : grid_stride(count)) visit(i);
}

template <class Visit>
__global__ void arc_kernel(Csr graph, Visit visit) {
  for_each_arc(Team(1), graph, visit);
}

template <class T, class Element>
__global__ void table_kernel(T* values, std::size_t count, Element element) {
  for (const std::size_t i : grid_stride(count)) values[i] = element(i);
}

template <class T, class Element>
__global__ void piece_kernel(T* values, Csr pieces, Element element) {
  for_each_arc(Team(1), pieces, [&](Vertex piece, EdgeIndex place) {
    values[place] = element(piece, static_cast<Vertex>(place - pieces.offsets[piece]));
  });
}

template <class Term>
__global__ void sum_kernel(std::size_t count, Term term, std::uint64_t* total) {
  std::uint64_t sum = 0;
  for (const std::size_t i : grid_stride(count)) sum += term(i);
  add_to_total(total, sum);
}

template <unsigned sums, class Add>
__global__ void tally_kernel(std::size_t count, Add add, Tally<sums>* total) {
  Tally<sums> own{};
  for (const std::size_t i : grid_stride(count)) add(i, own);
#pragma unroll
  for (unsigned i = 0; i < sums; ++i) add_to_total(&total->sums[i], own.sums[i]);
  const Team warp(32);
  own.largest = warp.largest(own.largest);
  if (warp.is_leader() && own.largest > atomic_read(&total->largest)) {
    atomic_max(&total->largest, own.largest);
  }
}

}  // namespace detail

// Calls the device lambda add(i, tally) for each i below `count`, and combines the threads'
// tallies.
template <unsigned sums, class Add>
Tally<sums> tally_over(Run& run, std::size_t count, Add add) {
  const DeviceArray<Tally<sums>> total(1);
  run.zero(total);
  const auto blocks = static_cast<unsigned>(std::min<std::size_t>(count / 256 + 1, 1024));
  run.launch({.grid = blocks, .block = 256}, detail::tally_kernel<sums, Add>, count, add, total);
  return read_element(run, total.data());
}

// The sum of the device lambda term(i) for each i below `count`.
template <class Term>
std::uint64_t sum_over(Run& run, std::size_t count, Term term) {
  const DeviceArray<std::uint64_t> total(1);
  run.zero(total);
  run.launch({.block = 256}, detail::sum_kernel<Term>, count, term, total);
  return read_element(run, total.data());
}

// Calls the device lambda visit(i) for each i below `count`.
template <class Visit>
void visit_indices(Run& run, std::size_t count, Visit visit) {
  run.launch({.block = 256}, detail::index_kernel<Visit>, count, visit);
}

// Calls the device lambda visit(source, arc) for each arc.
template <class Visit>
void visit_arcs(Run& run, const Csr& graph, Visit visit) {
  run.launch({.block = 256}, detail::arc_kernel<Visit>, graph, visit);
}

// The array of element(i).
template <class T, class Element>
DeviceArray<T> tabulate(Run& run, std::size_t count, Element element) {
  DeviceArray<T> values(count);
  run.launch({.block = 256}, detail::table_kernel<T, Element>, values, count, element);
  return values;
}

// Where each of `count` consecutive pieces starts, and where the last one ends.
struct Offsets {
  DeviceArray<std::uint64_t> starts;
  std::uint64_t total = 0;
};

template <class Size>
Offsets offsets_from_sizes(Run& run, std::size_t count, Size size) {
  Offsets offsets{DeviceArray<std::uint64_t>(count + 1)};
  run.zero(offsets.starts);
  run.launch({.block = 256}, detail::table_kernel<std::uint64_t, Size>, offsets.starts, count,
             size);
  exclusive_sum(run, offsets.starts);
  offsets.total = read_element(run, offsets.starts.data() + count);
  return offsets;
}

// The pieces, one after another: element(piece, i) for each place i in each piece.
template <class T, class Element>
DeviceArray<T> tabulate_pieces(Run& run, const Offsets& offsets, Element element) {
  DeviceArray<T> values(offsets.total);
  const Csr pieces{offsets.starts.data(), nullptr, static_cast<Vertex>(offsets.starts.size() - 1),
                   offsets.total};
  run.launch({.block = 256}, detail::piece_kernel<T, Element>, values, pieces, element);
  return values;
}

}  // namespace ksweep::graph
