// The product as a matrix multiplication whose inner size is 1. Unlike cublasSger, that does not
// read the result before writing it.
#include "cublas/handle.hpp"
#include "problem.hpp"

namespace outer_product {
namespace {

class Cublas {
 public:
  Cublas(Problem& problem, ksweep::Run& run)
      : result_(problem.place_for_rows(run)), handle_(run.stream()) {}

  // cuBLAS stores by columns, so to it the result is b times a.
  void operator()(Problem& problem, ksweep::Run& run) const {
    const auto cols = static_cast<std::int64_t>(problem.cols);
    handle_.multiply({.type = CUDA_R_32F,
                      .m = cols,
                      .n = static_cast<std::int64_t>(problem.own_rows.size()),
                      .k = 1,
                      .a = {run.data(problem.b), cols},
                      .b = {run.data(problem.a) + problem.own_rows.first, 1},
                      .c = {result_, cols}});
    problem.share_rows(run);
  }

 private:
  float* result_;
  cublas::Handle handle_;
};

}  // namespace

void add_cublas(ksweep::Kernel<Problem>& kernel) {
  kernel.gpu<Cublas>("cublas", {.help = "cuBLAS's matrix product",
                                .async = true,
                                .fixed_block = true,
                                .fixed_grid = true,
                                .splits_over_ranks = true});
}

}  // namespace outer_product
