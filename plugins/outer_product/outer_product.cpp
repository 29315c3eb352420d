// The `outer_product` plugin, and its variant for the CPU.
#include <algorithm>
#include <cstdint>
#include <ksweep/plugin.hpp>

#include "problem.hpp"

namespace outer_product {
namespace {

struct OnCpu {
  float* result;

  OnCpu(Problem& problem, ksweep::Run& run) : result(problem.place_for_rows(run)) {}

  void operator()(Problem& problem, ksweep::Run& run) const {
    // Long rows are cut, so that even one keeps every thread busy.
    constexpr std::size_t stretch = 1 << 14;
    const std::size_t cols = problem.cols;
    const float* a = problem.a.host.data() + problem.own_rows.first;
    const float* b = problem.b.host.data();
#pragma omp parallel for collapse(2)
    for (std::size_t row = 0; row < problem.own_rows.size(); ++row) {
      for (std::size_t first = 0; first < cols; first += stretch) {
        std::transform(b + first, b + std::min(first + stretch, cols), result + row * cols + first,
                       [factor = a[row]](float value) { return factor * value; });
      }
    }
    problem.share_rows(run);
  }
};

ksweep::Kernel<Problem> describe() {
  auto kernel =
      ksweep::kernel<Problem>("outer_product", "the Kronecker product of two vectors of floats");
  kernel.param("rows", 4096, {.help = "elements in the first vector", .min = 1, .max = INT32_MAX})
      .param("cols", 4096, {.help = "elements in the second", .min = 1, .max = INT32_MAX})
      .param("gather", false, {.help = "every rank ends with all the rows, not just its own"});
#ifdef KSWEEP_CUDA
  add_tiles(kernel);
#endif
#ifdef HAVE_CUBLAS
  add_cublas(kernel);
#endif
  return kernel.cpu<OnCpu>("openmp", {.help = "threads share the rows", .splits_over_ranks = true});
}

}  // namespace
}  // namespace outer_product

KSWEEP_PLUGIN(outer_product::describe());
