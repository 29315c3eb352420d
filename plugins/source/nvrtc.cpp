// NVRTC is opened on first use, and its few functions are declared here, so that neither building
// nor listing the plugin needs it.
#include <dlfcn.h>

#include <filesystem>
#include <ksweep/sdk/failure.hpp>

#include "toolkit.hpp"

namespace ksweep::source {
namespace {

namespace fs = std::filesystem;

using Program = void*;

// It looks for its built-ins by name, which fails in a toolkit that the loader does not know.
void* open_library(const fs::path& path) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("libnvrtc-builtins.so.")) dlopen(entry.path().c_str(), RTLD_LAZY);
  }
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  if (library == nullptr) fail("cannot load NVRTC: ", dlerror());
  return library;
}

class Nvrtc {
 public:
  explicit Nvrtc(const std::string& path) : library_(open_library(path)) {}

  // Returns whether it succeeded.
  template <class... Arguments>
  bool call(const std::string& function, Arguments... arguments) const {
    void* address = dlsym(library_, ("nvrtc" + function).c_str());
    return address != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
  }

  std::string get(const std::string& what, Program program) const {
    std::size_t size = 0;
    if (!call("Get" + what + "Size", program, &size) || size == 0) return "";
    std::string bytes(size, '\0');
    return call("Get" + what, program, bytes.data()) ? bytes : "";
  }

  std::string get_text(const std::string& what, Program program) const {
    const std::string text = get(what, program);
    return text.substr(0, text.find('\0'));
  }

 private:
  void* library_;
};

}  // namespace

Compiled run_nvrtc(const Toolkit& toolkit, const std::string& path, const std::string& text,
                   Texts options) {
  if (toolkit.nvrtc.empty()) return {.log = "NVRTC was not found; set CUDA_HOME to a CUDA toolkit"};
  static const Nvrtc nvrtc(toolkit.nvrtc);
  if (!toolkit.headers.empty()) {
    options.insert(options.end(), {"-I" + toolkit.headers, "-I" + toolkit.headers + "/cccl"});
  }
  std::vector<const char*> words(options.size());
  for (std::size_t i = 0; i < options.size(); ++i) words[i] = options[i].c_str();

  Program program = nullptr;
  const char* const* no_headers = nullptr;
  if (!nvrtc.call("CreateProgram", &program, text.c_str(), path.c_str(), 0, no_headers,
                  no_headers)) {
    return {.log = "NVRTC cannot start"};
  }
  Compiled compiled;
  if (nvrtc.call("CompileProgram", program, static_cast<int>(words.size()), words.data())) {
    compiled = {nvrtc.get("CUBIN", program), nvrtc.get_text("PTX", program)};
  }
  compiled.log = nvrtc.get_text("ProgramLog", program);
  nvrtc.call("DestroyProgram", &program);
  return compiled;
}

}  // namespace ksweep::source
