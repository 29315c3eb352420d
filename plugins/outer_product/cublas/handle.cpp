#include "handle.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <ksweep/sdk/failure.hpp>

namespace cublas {
namespace {

const Calls& load_module() {
  Dl_info plugin{};
  dladdr(reinterpret_cast<void*>(&load_module), &plugin);
  const std::filesystem::path path =
      std::filesystem::path(plugin.dli_fname).replace_filename("cublas.module");
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* calls = library != nullptr ? dlsym(library, "ksweep_cublas_calls") : nullptr;
  if (calls == nullptr) {
    ksweep::fail("cannot load cuBLAS (", dlerror(), "); add its folder to LD_LIBRARY_PATH");
  }
  return *static_cast<const Calls*>(calls);
}

void require(Fault fault) {
  if (fault.lacks_memory) ksweep::out_of_memory("cuBLAS failed: ", fault.text);
  if (fault.text != nullptr) ksweep::fail("cuBLAS failed: ", fault.text);
}

}  // namespace

Handle::Handle(cudaStream_t stream) : calls_(load_module()), handle_(nullptr, calls_.close) {
  void* handle = nullptr;
  const Fault fault = calls_.open(stream, &handle);
  handle_.reset(handle);
  require(fault);
}

void Handle::multiply(const Gemm& gemm) const { require(calls_.multiply(handle_.get(), gemm)); }

}  // namespace cublas
