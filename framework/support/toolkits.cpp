#include "support/toolkits.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>

#include <span>
#include "support/capture.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

// With links followed, and without repeats.
TextList folders_with_nvcc(const TextList& candidates) {
  TextList folders;
  for (const std::string& candidate : candidates) {
    const std::optional<std::string> nvcc = find_executable("nvcc", {candidate});
    if (!nvcc) continue;
    std::error_code gone;
    const std::string folder = fs::canonical(*nvcc, gone).parent_path();
    if (!gone && std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  return folders;
}

}  // namespace

TextList toolkit_folders(const std::string& built_with) {
  TextList named;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (!setting(variable).empty()) named.push_back(setting(variable) + "/bin");
  }
  TextList active = path_folders();
  active.insert(active.begin(), fs::path(setting("CUDACXX")).parent_path());
  TextList folders = folders_with_nvcc(active);
  if (!built_with.empty()) named.push_back(built_with);
  folders.insert(built_with.empty() ? folders.end() : folders.begin(), named.begin(), named.end());
  for (const char* pattern :
       {"/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda*", "/opt/nvidia/hpc_sdk/*/*/cuda/*"}) {
    glob_t found{};
    if (glob(pattern, 0, nullptr, &found) == 0) {
      for (const char* root : std::span(found.gl_pathv, found.gl_pathc))
        folders.push_back(std::string(root) + "/bin");
    }
    globfree(&found);
  }
  return folders;
}

std::vector<CudaToolkit> find_toolkits() {
  std::vector<CudaToolkit> toolkits;
  for (const std::string& folder : folders_with_nvcc(toolkit_folders())) {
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
  return find_program(name, toolkit_folders());
}

}  // namespace ksweep
