#include <ksweep/plugin.hpp>

#include "problem.hpp"

namespace pi {
namespace {

ksweep::Kernel<Problem> describe() {
  auto kernel = ksweep::kernel<Problem>("pi", "the Riemann sum of 4/(1+x^2) on [0, 1]");
  kernel.param("n", 1'000'000'000, {.help = "terms", .min = 1, .max = 1e12})
      .param("rule", "left",
             {.help = "where in its strip a term is taken", .choices = {"left", "midpoint"}})
      .outputs({"value"});
#ifdef KSWEEP_CUDA
  kernel
      .gpu("tutorial",
           {.help = "a thread a term, copied back and summed on the host",
            .fixed_grid = true,
            .uses_host = true},
           tutorial)
      .gpu("reduction",
           {.help = "a grid-stride loop, one division a term",
            .async = true,
            .splits_over_gpus = true,
            .splits_over_ranks = true},
           reduction)
      .gpu("tuned",
           {.help = "one division for 256 terms",
            .async = true,
            .preferred = true,
            .block = 1024,
            .splits_over_gpus = true,
            .splits_over_ranks = true},
           tuned);
#endif
  return kernel
      .cpu("scalar", {.help = "OpenMP, one division a term", .splits_over_ranks = true}, scalar)
      .cpu("simd",
           {.help = "OpenMP and SIMD, one division for 256 terms",
            .preferred = true,
            .splits_over_ranks = true},
           simd);
}

}  // namespace
}  // namespace pi

KSWEEP_PLUGIN(pi::describe());
