// The problem of contracting a tensor network.
#pragma once

#include <ksweep/sdk/kernel.hpp>
#include <variant>

#include "network.hpp"

namespace contraction {

template <class Real>
struct Arrays {
  ksweep::Input<Real> values;  // of all tensors, one after another
  ksweep::Output<Real> result;
};

struct Problem {
  Network network;
  unsigned parts;  // reals in an element
  std::variant<Arrays<float>, Arrays<double>> arrays;
  // cuTensorNet's path, from a trial's first GPU to the others, which are prepared right after it.
  std::vector<char> packed_path;

  explicit Problem(ksweep::Setup& setup);
  static void check_params(const ksweep::Context& context);

  bool is_single() const { return std::holds_alternative<Arrays<float>>(arrays); }
  std::size_t element_bytes() const { return parts * (is_single() ? 4 : 8); }
#ifdef KSWEEP_CUDA
  cudaDataType_t cuda_type() const {
    if (parts == 1) return is_single() ? CUDA_R_32F : CUDA_R_64F;
    return is_single() ? CUDA_C_32F : CUDA_C_64F;
  }
#endif

  // On the run's device.
  const std::byte* values(const ksweep::Run& run) const;
  std::byte* result(const ksweep::Run& run) const;
  void zero_result(const ksweep::Run& run) const;

  // The number 1, as an element.
  std::vector<std::byte> one() const;
};

void add_cublas(ksweep::Kernel<Problem>& kernel);
void add_cutensornet(ksweep::Kernel<Problem>& kernel);
void add_openmp(ksweep::Kernel<Problem>& kernel);

}  // namespace contraction
