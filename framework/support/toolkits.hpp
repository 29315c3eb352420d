// The CUDA toolkits that are installed here.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include "support/text.hpp"

namespace ksweep {

// The folders that may hold a toolkit's programs, in the order in which the build looks for nvcc.
// Given the folder that a build has used, that comes before all but $CUDA_HOME and $CUDA_PATH.
TextList toolkit_folders(const std::string& built_with = "");

struct CudaToolkit {
  std::string folder;   // of nvcc
  std::string version;  // as "12.8"; empty if nvcc does not run
};

// The first is the one that a build would use.
std::vector<CudaToolkit> find_toolkits();

// A program such as ncu: on the PATH, or else in a toolkit.
std::optional<std::string> find_cuda_tool(const std::string& name);

}  // namespace ksweep
