#include "runner/toolkits.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/subprocess.hpp"
#include "core/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

TextList folders_with_nvcc() {
  TextList candidates = split(variable("PATH"), ':');
  candidates.insert(candidates.begin(), fs::path(variable("CUDACXX")).parent_path());
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) candidates.push_back(variable(name) + "/bin");
  for (const char* pattern : {"/usr/local/cuda/bin", "/usr/local/cuda-*/bin", "/opt/cuda*/bin",
                              "/opt/nvidia/hpc_sdk/*/*/cuda/*/bin"}) {
    glob_t found{};
    if (glob(pattern, 0, nullptr, &found) == 0) {
      candidates.insert(candidates.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    globfree(&found);
  }
  TextList folders;
  for (const std::string& candidate : candidates) {
    std::error_code missing;
    const fs::path nvcc = fs::canonical(candidate + "/nvcc", missing);
    if (missing || access(nvcc.c_str(), X_OK) != 0) continue;
    const std::string folder = nvcc.parent_path();
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  return folders;
}

}  // namespace

std::vector<Toolkit> find_toolkits() {
  std::vector<Toolkit> toolkits;
  for (const std::string& folder : folders_with_nvcc()) {
    const std::string banner = capture({folder + "/nvcc", "--version"}).output;
    const std::string_view before = "release ";
    const std::size_t place = banner.find(before);
    toolkits.push_back({folder, place == std::string::npos
                                    ? ""
                                    : split(banner.substr(place + before.size()), ',')[0]});
  }
  return toolkits;
}

std::optional<std::string> find_cuda_tool(const std::string& name) {
  return find_program(name, folders_with_nvcc());
}

}  // namespace ksweep
