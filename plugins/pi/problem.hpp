// The Riemann sum of 4/(1+x^2) on [0, 1], and its variants.
#pragma once

#include <ksweep/sdk/kernel.hpp>

#include "terms.hpp"

namespace pi {

struct Problem {
  Terms terms;
  ksweep::Output<double> value;

  explicit Problem(ksweep::Setup& setup);
  // Those that fall to this GPU or rank.
  Terms own_terms(ksweep::Run& run) const;
  void check(ksweep::Check& check) const;
};

void tutorial(Problem& problem, ksweep::Run& run);
void reduction(Problem& problem, ksweep::Run& run);
void tuned(Problem& problem, ksweep::Run& run);
void scalar(Problem& problem, ksweep::Run& run);
void simd(Problem& problem, ksweep::Run& run);

}  // namespace pi
