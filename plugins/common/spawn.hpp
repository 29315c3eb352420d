// Starts a program as if from a fresh shell: no input, default signals, and all the cores.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace ksweep {

struct Invocation {
  std::string program;  // an absolute path
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // empty for this process's
  std::string directory = ".";
};

// Its standard output and error go to the descriptor `output`. The caller must wait for it.
pid_t spawn(const Invocation& invocation, int output);

}  // namespace ksweep
