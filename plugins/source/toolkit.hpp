// The two compilers, as they are found and run.
#pragma once

#include <string>

#include "text.hpp"

namespace ksweep::source {

// A path is empty if there is no such thing.
struct Toolkit {
  std::string nvrtc;
  std::string nvcc;
  std::string headers;
  Texts libraries;       // the runtime, cuBLAS and the like, for a file's host code
  std::string identity;  // changes when either compiler does
};

// Looks in $CUDA_HOME, $CUDA_PATH, the toolkit that built this plugin and then the others, and for
// libraries in $LD_LIBRARY_PATH too. Loads nothing.
Toolkit find_toolkit();

struct Compiled {
  std::string binary;  // empty after a failure
  std::string ptx;
  std::string log;
};

// Any thread may call these. `path` is the name that NVRTC knows the text by.
Compiled run_nvrtc(const Toolkit& toolkit, const std::string& path, const std::string& text,
                   Texts options);
Compiled run_nvcc(const Toolkit& toolkit, const std::string& text, const Texts& options);
// By nvcc: a shared library with the host's code too.
Compiled build_library(const Toolkit& toolkit, const std::string& text, const Texts& options);

}  // namespace ksweep::source
