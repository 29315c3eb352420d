// The shape of a tensor network.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace contraction {

using Index = std::uint32_t;
using Indices = std::vector<Index>;

// A tensor's elements are in row-major order, and a complex one has its real part first.
struct Network {
  std::vector<Indices> tensors;
  Indices output;                      // all other indices are summed over
  std::vector<std::uint64_t> extents;  // of each index
  bool is_circuit = false;             // its vectors are |0>, and the others two-qubit gates

  // As a real, since it may pass any integer.
  double size(const Indices& indices) const {
    double product = 1;
    for (const Index index : indices) product *= static_cast<double>(extents[index]);
    return product < 1e280 ? product : 1e280;
  }
};

// From an einsum string or a generator. `extents`, as "a=64 b=8", overrides `extent` for some
// letters. Fails with the cause if the text is none of these.
Network read_network(const std::string& text, std::uint64_t extent,
                     const std::string& extents = "");

// All tensors' elements, one tensor after another; `parts` is 2 for complex ones, and otherwise 1.
// They have mean 0, and such a size that the result's elements are around 1, except in a circuit.
template <class Real>
std::vector<Real> random_values(const Network& network, unsigned parts, std::uint64_t seed);

}  // namespace contraction
