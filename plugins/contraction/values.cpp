// Seeded elements for a network's tensors.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <ksweep/sdk/setup.hpp>

#include "network.hpp"

namespace contraction {
namespace {

// Uniform, with mean 0 and variance 1.
double noise(std::uint64_t seed, std::uint64_t i) {
  return std::sqrt(12.0) *
         (static_cast<double>(ksweep::random_bits(seed, i) >> 11) * 0x1p-53 - 0.5);
}

// Random rows, made orthonormal by Gram and Schmidt's method.
template <class Real>
void fill_gate(Real* out, unsigned parts, std::uint64_t seed) {
  std::array<std::array<std::complex<double>, 4>, 4> rows;
  for (unsigned r = 0; r < 4; ++r) {
    auto& row = rows[r];
    for (unsigned c = 0; c < 4; ++c) {
      row[c] = {noise(seed, 8 * r + c), parts == 2 ? noise(seed, 8 * r + 4 + c) : 0};
    }
    for (unsigned earlier = 0; earlier < r; ++earlier) {
      std::complex<double> shared = 0;
      for (unsigned c = 0; c < 4; ++c) shared += std::conj(rows[earlier][c]) * row[c];
      for (unsigned c = 0; c < 4; ++c) row[c] -= shared * rows[earlier][c];
    }
    double squares = 0;
    for (const auto& element : row) squares += std::norm(element);
    for (auto& element : row) {
      element /= std::sqrt(squares);
      *out++ = static_cast<Real>(element.real());
      if (parts == 2) *out++ = static_cast<Real>(element.imag());
    }
  }
}

// A sum of n terms grows as the root of n. The tensors that hold the index each undo a share.
std::vector<double> scales_of_indices(const Network& network) {
  std::vector<double> holders(network.extents.size(), 0);
  for (const Indices& tensor : network.tensors) {
    for (const Index index : tensor) ++holders[index];
  }
  std::vector<double> scales(holders.size(), 1);
  for (Index index = 0; index < scales.size(); ++index) {
    if (holders[index] == 0 || std::ranges::count(network.output, index) != 0) continue;
    scales[index] = std::pow(network.extents[index], -0.5 / holders[index]);
  }
  return scales;
}

}  // namespace

template <class Real>
std::vector<Real> random_values(const Network& network, unsigned parts, std::uint64_t seed) {
  double total = 0;
  for (const Indices& tensor : network.tensors) total += parts * network.size(tensor);
  std::vector<Real> values(static_cast<std::size_t>(total), 0);
  const std::vector<double> scales = scales_of_indices(network);
  Real* out = values.data();
  for (std::size_t t = 0; t < network.tensors.size(); ++t) {
    const Indices& tensor = network.tensors[t];
    const std::uint64_t stream = ksweep::random_bits(seed, t);
    const auto count = static_cast<std::size_t>(parts * network.size(tensor));
    if (!network.is_circuit) {
      double scale = 1 / std::sqrt(parts);
      for (const Index index : tensor) scale *= scales[index];
      for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<Real>(scale * noise(stream, i));
    } else if (tensor.size() == 1) {
      out[0] = 1;
    } else {
      fill_gate(out, parts, stream);
    }
    out += count;
  }
  return values;
}

template std::vector<float> random_values(const Network&, unsigned, std::uint64_t);
template std::vector<double> random_values(const Network&, unsigned, std::uint64_t);

}  // namespace contraction
