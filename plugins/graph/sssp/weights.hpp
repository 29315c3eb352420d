// What a variant learns of a graph's weights while it prepares, whatever the source.
//
// Whole weights are added in 32 bits, which halves a search's traffic. Such narrow lengths stop at
// `too_long`; if one gets there, the search is done again in doubles.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <ksweep/graph/csr.hpp>
#include <ksweep/sdk/setup.hpp>

namespace ksweep::graph::sssp {

inline constexpr std::uint32_t too_long = INT32_MAX;

KSWEEP_HOST_DEVICE inline std::uint32_t narrow(Weight weight) {
  return static_cast<std::int32_t>(weight < too_long ? weight : too_long);
}

// False for a fraction. A weight of `too_long` or more is as good as whole.
KSWEEP_HOST_DEVICE inline bool narrows_exactly(Weight weight) {
  return static_cast<std::int32_t>(narrow(weight)) == (weight < too_long ? weight : too_long);
}

KSWEEP_HOST_DEVICE inline std::uint32_t add_weight(std::uint32_t length, std::uint32_t weight) {
  return length + weight < too_long ? length + weight : too_long;
}
KSWEEP_HOST_DEVICE inline Weight add_weight(Weight length, Weight weight) {
  return length + weight;
}

inline constexpr unsigned sampled_weights = 128;
using WeightSample = std::array<Weight, sampled_weights>;

KSWEEP_HOST_DEVICE inline EdgeIndex sampled_arc(unsigned i, EdgeIndex arc_count) {
  return random_bits(0, i) % arc_count;
}

// Whether the sample is whole, and paths are unlikely to be too long.
bool is_worth_narrowing(const WeightSample& sample, Vertex vertex_count);

struct WeightScale {
  Weight lightest = 1, typical = 1;  // of those above 0
};

// `lightest` is the whole graph's, since a sample may miss it by far; infinite if all are 0.
WeightScale scale_of(const WeightSample& sample, Weight lightest);

}  // namespace ksweep::graph::sssp
