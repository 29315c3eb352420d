// Adding a trillion terms to one double would lose more than the tolerance, so the host adds them
// in batches, and the batches in a long double.
#pragma once

#include <algorithm>
#include <cstddef>

namespace pi {

constexpr std::size_t terms_in_batch = 1 << 16;

// `add(first, end)` gives a batch's sum.
template <class Add>
double add_batches(std::size_t count, int threads, Add add) {
  long double sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(threads)
  for (std::size_t first = 0; first < count; first += terms_in_batch) {
    sum += add(first, std::min(first + terms_in_batch, count));
  }
  return static_cast<double>(sum);
}

}  // namespace pi
