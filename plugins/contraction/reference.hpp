// The result that the variants are checked against.
#pragma once

#include <span>

#include "order.hpp"

namespace contraction {

struct Reference {
  std::vector<double> elements;
  // The size of a typical element, or what it would be if its last sums had not cancelled by
  // chance.
  double scale = 0;
};

// Of the order it uses only which tensors make each pair, and that cannot change the result. It
// does not slice. Ends the trial as out of memory, before any work, if its tensors would not fit.
template <class Real>
Reference reference_result(const Network& network, const Order& order, std::span<const Real> values,
                           unsigned parts);

}  // namespace contraction
