#include "cutensornet_library.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <ksweep/sdk/failure.hpp>

#include "support/capture.hpp"
#include "support/environment.hpp"
#include "support/toolkits.hpp"

namespace contraction {
namespace {

using ksweep::setting;
using ksweep::TextList;

constexpr int cuda_major = CUDART_VERSION / 1000;

void add_wheel_folders(TextList& folders) {
  const std::string python = setting(ksweep::python_variable);
  const ksweep::Captured path = ksweep::capture(
      {python.empty() ? "python3" : python, "-c", "import sys; print(*sys.path, sep='\\n')"});
  for (const std::string& site : ksweep::split_words(path.output, "\n")) {
    folders.insert(folders.end(), {site + "/cuquantum/lib/", site + "/cutensor/lib/"});
    std::error_code missing;
    for (const auto& wheel : std::filesystem::directory_iterator(site + "/nvidia", missing)) {
      folders.push_back(wheel.path() / "lib/");
    }
  }
}

// Each ends in a slash, except the empty one, which stands for the loader's own search.
TextList library_folders() {
  TextList folders;
  for (const char* variable : {"CUQUANTUM_ROOT", "CUTENSOR_ROOT"}) {
    if (const std::string root = setting(variable); !root.empty()) {
      folders.insert(folders.end(), {root + "/lib/" + std::to_string(cuda_major) + "/",
                                     root + "/lib/", root + "/lib64/"});
    }
  }
  folders.emplace_back();
  add_wheel_folders(folders);
#ifdef CUTENSORNET_HEADERS
  folders.emplace_back(CUTENSORNET_HEADERS "/../lib/");
#endif
  for (const std::string& programs : ksweep::toolkit_folders()) {
    folders.insert(folders.end(), {programs + "/../lib64/", programs + "/../lib/"});
  }
  return folders;
}

// The library that the loader says it could not find; empty after any other error.
std::string lacking_library(const std::string& error) {
  const std::string name = error.substr(0, error.find(':'));
  return name.starts_with("lib") && name.find('/') == name.npos ? name : "";
}

// What a library needs may lie in any of the folders, where the loader would not look. So whatever
// it misses is opened first, in the same way.
void* open_library(const std::string& name, const TextList& folders) {
  for (const std::string& folder : folders) {
    if (std::error_code missing;
        !folder.empty() && !std::filesystem::exists(folder + name, missing))
      continue;
    for (TextList opened;;) {
      if (void* library = dlopen((folder + name).c_str(), RTLD_NOW)) return library;
      const std::string error = dlerror();
      const std::string lacking = lacking_library(error);
      if (lacking == name) break;
      if (lacking.empty() || std::ranges::count(opened, lacking) != 0) {
        ksweep::fail("cannot load cuTensorNet: ", error);
      }
      open_library(lacking, folders);
      opened.push_back(lacking);
    }
  }
  lack_cutensornet(name + " was not found");
}

}  // namespace

void lack_cutensornet(const std::string& cause, const char* and_then) {
  ksweep::skip("cuTensorNet 2.9 or newer is needed, but ", cause,
               "; run `pip install cutensornet-cu", cuda_major, " nvidia-cusolver",
               cuda_major == 12 ? "-cu12" : "", "` or set CUQUANTUM_ROOT and CUTENSOR_ROOT",
               and_then);
}

void* cutensornet_function(const char* name) {
  static void* const library = open_library("libcutensornet.so.2", library_folders());
  void* function = dlsym(library, name);
  if (function == nullptr) lack_cutensornet(std::string("the one found lacks ") + name);
  return function;
}

}  // namespace contraction
