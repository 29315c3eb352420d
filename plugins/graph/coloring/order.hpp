// The order in which both variants colour: by falling degree (Welsh and Powell, 1967). A vertex
// takes the least colour that no earlier neighbour has, so every device and shape gives one
// colouring.
#pragma once

#include <cstdint>
#include <ksweep/graph/csr.hpp>

namespace ksweep::graph::coloring {

// Vertices go by rising key, and then by rising number.
using OrderKey = std::uint32_t;

// Fibonacci hashing breaks ties, or each vertex of a path would wait for the one before it.
KSWEEP_HOST_DEVICE inline OrderKey order_key(Vertex v, Vertex degree) {
  constexpr Vertex most = (1U << 24) - 1;  // larger degrees count as equal
  return ~((degree < most ? degree : most) << 8 | (v * 0x9E3779B1U) >> 24);
}

// How many of the `count` rising `keys` belong to vertices of at least this degree, from 1 up.
KSWEEP_HOST_DEVICE inline Vertex count_with_degree(const OrderKey* keys, Vertex count,
                                                   Vertex degree) {
  return count_below(keys, count, order_key(0, degree) + 1);
}

// A vertex's entry in the result holds its place in the order, marked, until it holds its colour.
// One load thus tells whether a neighbour has a colour, is to be waited for, or comes later.
inline constexpr std::uint32_t uncolored = 1U << 31;

}  // namespace ksweep::graph::coloring
