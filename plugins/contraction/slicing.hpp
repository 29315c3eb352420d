// Cutting indices into pieces, so that the intermediate tensors fit a workspace. Each choice of one
// piece of every cut index is a slice, and the slices' results add up to the network's.
#pragma once

#include <optional>

#include "order.hpp"

namespace contraction {

inline constexpr unsigned most_cuts = 24;
inline constexpr double most_slices = 1 << most_cuts;

struct SlicedOrder {
  Order order;
  Network piece;                // the network with the extents of one slice
  std::vector<double> offsets;  // of each pair's result in the workspace, in elements
  double workspace = 0;         // in elements
  double slices = 1;
  double multiplications = 0;  // in all slices
  double cost = 0;
};

struct SlicingGoal {
  double workspace;     // at most, in elements
  double least_slices;  // as far as the extents allow
};

// Above 1, except of 1.
std::uint64_t least_factor(std::uint64_t number);

// The cheapest of the orders that meets the goal with at most most_slices.
std::optional<SlicedOrder> choose_slicing(const Network& network, const std::vector<Order>& orders,
                                          SlicingGoal goal);

}  // namespace contraction
