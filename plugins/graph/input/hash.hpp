// Hashes of single numbers and edges.
#pragma once

#include <cstdint>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

// The finaliser of SplitMix64.
constexpr uint64_t mix_bits(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// Summed over a graph's arcs, this is 0 if each has its reverse, and almost surely not otherwise.
constexpr uint64_t imbalance(Vertex from, Vertex to, uint64_t salt = 0) {
  return mix_bits((uint64_t{from} << 32 | to) + salt) -
         mix_bits((uint64_t{to} << 32 | from) + salt);
}

}  // namespace ksweep::graph
