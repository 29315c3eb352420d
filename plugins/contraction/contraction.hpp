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

  explicit Problem(ksweep::Setup& setup);
  static void check_params(const ksweep::Context& context);
};

void add_openmp(ksweep::Kernel<Problem>& kernel);

}  // namespace contraction
