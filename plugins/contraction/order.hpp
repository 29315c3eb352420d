// In which order to contract a network's tensors, two at a time.
#pragma once

#include <vector>

#include "network.hpp"

namespace contraction {

// The network's tensors are numbered first, and then the pairs' results.
struct Pair {
  static constexpr std::size_t none = SIZE_MAX;

  std::size_t left = 0;
  std::size_t right = none;  // with none, it only sums over the indices that no other tensor has
  Indices all;               // both tensors', in rising order
  Indices kept;              // the result's
};

// The last pair gives the network's result.
using Order = std::vector<Pair>;

// In multiplications. Writing an element and reading it again counts as several.
inline double cost_of_pair(double all_size, double kept_size) { return all_size + 16 * kept_size; }

// One order for each sample. A sample's order depends only on its number.
std::vector<Order> sample_orders(const Network& network, unsigned samples);

Order cheapest_order(const Network& network, unsigned samples);

}  // namespace contraction
