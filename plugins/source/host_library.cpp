#include "host_library.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <ksweep/sdk/failure.hpp>
#include <vector>

#include "support/atomic_file.hpp"
#include "support/hash.hpp"
#include "support/temporary_folder.hpp"

namespace ksweep::source {
namespace {

// CUDA would load each at its first launch, which would pass for work on the input.
void load_kernels(CUfunction any, void* driver) {
#define KSWEEP_DRIVER(name) reinterpret_cast<decltype(&(name))>(dlsym(driver, #name))
  CUmodule module = nullptr;
  unsigned count = 0;
  // Drivers before 12.4 cannot list a module's kernels.
  if (any == nullptr || KSWEEP_DRIVER(cuFuncLoad) == nullptr ||
      KSWEEP_DRIVER(cuFuncGetModule)(&module, any) != CUDA_SUCCESS ||
      KSWEEP_DRIVER(cuModuleGetFunctionCount)(&count, module) != CUDA_SUCCESS)
    return;
  std::vector<CUfunction> kernels(count);
  KSWEEP_DRIVER(cuModuleEnumerateFunctions)(kernels.data(), count, module);
  for (CUfunction kernel : kernels) KSWEEP_DRIVER(cuFuncLoad)(kernel);
#undef KSWEEP_DRIVER
}

}  // namespace

HostLibrary::HostLibrary(const std::string& bytes, const Toolkit& toolkit) {
  // For code that calls the driver, as to make a tensor map.
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_GLOBAL);
  const TemporaryFolder folder("host");
  // The loader takes a name that it has seen for the same library.
  const std::string path = folder.file(random_id() + ".so");
  write_file(path, bytes);
  handle_ = dlopen(path.c_str(), RTLD_NOW);
  if (handle_ == nullptr) {
    const std::string reason = dlerror();
    fail("cannot load the compiled code: ",
         reason.substr(reason.starts_with(path) ? path.size() + 2 : 0),
         "; #include what defines it, or name its library in `options`");
  }
  entry_points_ =
      static_cast<const ksweep_adapter::EntryPoints*>(dlsym(handle_, "ksweep_entry_points"));
  // Starting them again for the next trial would take long.
  for (const std::string& library : toolkit.libraries) {
    dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  load_kernels(entry_points_->any_kernel(), driver);
}

HostLibrary::~HostLibrary() { dlclose(handle_); }

std::shared_ptr<HostLibrary> HostCopies::take(bool is_timed) {
  if (!is_timed) load_spare();
  std::unique_ptr<HostLibrary> copy =
      is_timed && spare_ ? std::move(spare_) : std::make_unique<HostLibrary>(bytes_, toolkit_);
  return {copy.release(), [is_timed, copies = shared_from_this()](HostLibrary* used) {
            std::default_delete<HostLibrary>()(used);
            if (is_timed) copies->load_spare();
          }};
}

void HostCopies::load_spare() noexcept {
  try {
    if (!spare_) spare_ = std::make_unique<HostLibrary>(bytes_, toolkit_);
  } catch (const std::exception&) {
    return;  // the next trial to need a copy will meet it again
  }
}

}  // namespace ksweep::source
