// The variant that calls cuBLAS, through the module beside this plugin.
#include <dlfcn.h>

#include <filesystem>

#include "cublas_module.hpp"
#include "problem.hpp"

namespace outer_product {
namespace {

const CublasCalls& load_module() {
  Dl_info plugin{};
  dladdr(reinterpret_cast<void*>(&load_module), &plugin);
  const std::filesystem::path path =
      std::filesystem::path(plugin.dli_fname).replace_filename("outer_product_cublas.module");
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* calls = library != nullptr ? dlsym(library, "outer_product_cublas") : nullptr;
  if (calls == nullptr) {
    ksweep::fail("cannot load cuBLAS (", dlerror(), "); add its folder to LD_LIBRARY_PATH");
  }
  return *static_cast<const CublasCalls*>(calls);
}

void require(const char* fault) {
  if (fault != nullptr) ksweep::fail("cuBLAS failed: ", fault);
}

class Cublas {
 public:
  Cublas(Problem& problem, ksweep::Run& run)
      : result_(problem.place_for_rows(run)),
        calls_(load_module()),
        handle_(nullptr, calls_.close) {
    void* handle = nullptr;
    const char* fault = calls_.open(run.stream(), &handle);
    handle_.reset(handle);
    require(fault);
  }

  void operator()(Problem& problem, ksweep::Run& run) const {
    require(calls_.multiply(handle_.get(), run.data(problem.a) + problem.own_rows.first,
                            static_cast<int>(problem.own_rows.size()), run.data(problem.b),
                            static_cast<int>(problem.cols), result_));
    problem.share_rows(run);
  }

 private:
  float* result_;
  const CublasCalls& calls_;
  std::unique_ptr<void, void (*)(void*)> handle_;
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
