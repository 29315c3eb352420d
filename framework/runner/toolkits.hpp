// The CUDA toolkits that are installed here.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ksweep {

struct Toolkit {
  std::string folder;   // of nvcc
  std::string version;  // as "12.8"; empty if nvcc does not run
};

// In the order in which the build looks for nvcc, so the first is the active one.
std::vector<Toolkit> find_toolkits();

// ncu or nsys: on the PATH, or else in a toolkit.
std::optional<std::string> find_cuda_tool(const std::string& name);

}  // namespace ksweep
