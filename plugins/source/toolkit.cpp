#include "toolkit.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <filesystem>
#include "support/environment.hpp"
#include "support/toolkits.hpp"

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

// NVIDIA's wheels have no name without a version.
std::string find_library(const Texts& folders, const std::string& name) {
  for (const std::string& folder : folders) {
    Texts found;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
      if (entry.path().filename().string().starts_with("lib" + name + ".so."))
        found.push_back(entry.path());
    }
    if (!found.empty()) return std::ranges::min(found);
  }
  return "";
}

std::string identity_of(const std::string& file) {
  std::error_code ignored;
  return join({file, std::to_string(fs::file_size(file, ignored)),
               std::to_string(fs::last_write_time(file, ignored).time_since_epoch().count())},
              " ");
}

}  // namespace

Toolkit find_toolkit() {
  const Texts folders = toolkit_folders(fs::path(KSWEEP_NVCC).parent_path());
  Texts roots;
  for (const fs::path folder : folders) roots.push_back(folder.parent_path());
  Texts libraries;
  for (const std::string& root : roots) {
    libraries.insert(libraries.end(), {root + "/lib64", root + "/lib"});
  }
  libraries.emplace_back(KSWEEP_CUDA_LIBRARIES);
  for (const std::string& folder : split_words(setting("LD_LIBRARY_PATH"), ":")) {
    libraries.push_back(folder);
  }
  // The driver runs this plugin's major version, and perhaps no later one.
  Toolkit toolkit{
      .nvrtc = first_found(libraries, "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000)),
      .nvcc = first_found(folders, "nvcc")};
  Texts homes = roots;
  if (!toolkit.nvrtc.empty())
    homes.insert(homes.begin(), fs::path(toolkit.nvrtc).parent_path() / "..");
  toolkit.headers = fs::path(first_found(homes, "include/cuda_fp16.h")).parent_path();
  for (const char* name :
       {"cudart", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "cudnn"}) {
    toolkit.libraries.push_back(find_library(libraries, name));
  }
  std::erase(toolkit.libraries, "");
  toolkit.identity = join(
      {identity_of(toolkit.nvrtc), identity_of(toolkit.nvcc), toolkit.headers,
       join(toolkit.libraries, " "), setting("NVCC_PREPEND_FLAGS"), setting("NVCC_APPEND_FLAGS")},
      "\n");
  return toolkit;
}

}  // namespace ksweep::source
