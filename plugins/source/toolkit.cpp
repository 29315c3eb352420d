#include "toolkit.hpp"

#include <cuda_runtime_api.h>

#include <filesystem>
#include <ksweep/sdk/environment.hpp>

namespace ksweep::source {
namespace {

namespace fs = std::filesystem;

std::string first_found(const Texts& folders, const std::string& name) {
  for (const std::string& folder : folders) {
    std::error_code missing;
    const fs::path found = fs::canonical(fs::path(folder) / name, missing);
    if (!missing) return found;
  }
  return "";
}

Texts toolkit_roots(const std::string& nvcc_on_path) {
  Texts roots{setting("CUDA_HOME"), setting("CUDA_PATH")};
  for (const fs::path nvcc : {std::string(KSWEEP_NVCC), nvcc_on_path}) {
    roots.push_back(nvcc.parent_path().parent_path());
  }
  roots.emplace_back("/usr/local/cuda");
  std::erase(roots, "");
  return roots;
}

std::string identity_of(const std::string& file) {
  std::error_code ignored;
  return join({file, std::to_string(fs::file_size(file, ignored)),
               std::to_string(fs::last_write_time(file, ignored).time_since_epoch().count())},
              " ");
}

}  // namespace

Toolkit find_toolkit() {
  const Texts roots = toolkit_roots(first_found(split(setting("PATH"), ":"), "nvcc"));
  Texts libraries;
  for (const std::string& root : roots) {
    libraries.insert(libraries.end(), {root + "/lib64", root + "/lib"});
  }
  libraries.emplace_back(KSWEEP_CUDA_LIBRARIES);
  for (const std::string& folder : split(setting("LD_LIBRARY_PATH"), ":")) {
    libraries.push_back(folder);
  }
  // The driver runs this plugin's major version, and perhaps no later one.
  Toolkit toolkit{
      .nvrtc = first_found(libraries, "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000)),
      .nvcc = first_found(roots, "bin/nvcc")};
  Texts homes = roots;
  if (!toolkit.nvrtc.empty())
    homes.insert(homes.begin(), fs::path(toolkit.nvrtc).parent_path() / "..");
  toolkit.headers = fs::path(first_found(homes, "include/cuda_fp16.h")).parent_path();
  toolkit.identity = join({identity_of(toolkit.nvrtc), identity_of(toolkit.nvcc), toolkit.headers,
                           setting("NVCC_PREPEND_FLAGS"), setting("NVCC_APPEND_FLAGS")},
                          "\n");
  return toolkit;
}

}  // namespace ksweep::source
