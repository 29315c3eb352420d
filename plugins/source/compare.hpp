// Compares arrays where they lie, since a download would take longer than most kernels.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "element.hpp"

namespace ksweep::source {

struct Comparison {
  Element type;
  const void* actual;
  const void* expected;  // if null, every element should be `constant`
  std::size_t count;
  Bits constant = 0;
  double relative = 0;
  double absolute = 0;
};

// All zero before a comparison.
struct Mismatches {
  unsigned long long count;
  unsigned long long inverted_first;
  unsigned long long last;

  std::size_t first() const { return ~inverted_first; }
};

void enqueue_comparison(const Comparison& comparison, Mismatches* result, cudaStream_t stream);

}  // namespace ksweep::source
