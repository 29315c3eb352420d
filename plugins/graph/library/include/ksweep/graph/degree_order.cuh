// The order of falling degree, on the GPU. Neighbours in it have lists of about the same length, so
// it also tells how many lanes each list deserves.
#pragma once

#include <ksweep/sdk/run.hpp>
#include <type_traits>

#include "ksweep/graph/csr.hpp"
#include "ksweep/graph/team.cuh"

namespace ksweep::graph {

// The longest lists that one thread, eight lanes and a warp are given.
inline constexpr Vertex most_for_thread = 8, most_for_eight = 32, most_for_warp = 512;

// How many vertices have a longer list than each of those.
struct DegreeClasses {
  Vertex above_thread, above_eight, above_warp;
};

// Ties keep their order.
struct DegreeOrder {
  Vertex count;
  Vertex* vertices;  // by place
  Vertex* degrees;   // by place
  Vertex* places;    // by vertex
  DegreeClasses* classes;
};

// One launch makes it, without waiting for the GPU.
struct DeviceDegreeOrder {
  DeviceArray<Vertex> vertices, others;

  DeviceDegreeOrder(Run& run, const Csr& graph);
  DegreeOrder view() const;
};

// For a variant's constructor: the order by which orient.hpp numbers the graph's vertices.
struct OrientedOnGpu {
  DegreeOrder order;
  Csr earlier;
};
OrientedOnGpu orient_on_gpu(Run& run, const Graph& graph);

namespace detail {

template <unsigned lanes, class Visit>
__device__ void deal_places(Vertex first, Vertex end, Visit visit) {
  const std::size_t lane = thread_in_block() % 32;
  for (std::size_t start = first + (thread_in_grid() - lane) / lanes; start < end;
       start += threads_per_grid() / lanes) {
    const std::size_t place = start + lane / lanes;
    visit(std::integral_constant<unsigned, lanes>{}, static_cast<Vertex>(place), place < end);
  }
}

}  // namespace detail

// Calls visit(lanes, place, exists) in 32, 8 or 1 consecutive lanes for each place from `first` on,
// which must be within the first class. Blocks must be whole warps. These stay together, so a team
// may get a place that does not exist.
template <class Visit>
__device__ void for_each_place(const DegreeOrder& order, Vertex first, Visit visit) {
  const DegreeClasses classes = *order.classes;
  detail::deal_places<32>(first, classes.above_eight, visit);
  detail::deal_places<8>(classes.above_eight, classes.above_thread, visit);
  detail::deal_places<1>(classes.above_thread, order.count, visit);
}

}  // namespace ksweep::graph
