// Runs a program to its end.
#pragma once

#include <string>

#include "spawn.hpp"

namespace ksweep::command {

struct Finished {
  std::string failure;  // as "exited with status 3"; empty after success
  std::string output;   // standard output and error; of a flood, only the start and the end
  double ms = 0;
};

// The program stays in this process's group, which the host kills on a time-out. Whatever it leaves
// running is killed before this returns.
Finished run_program(const Invocation& invocation);

}  // namespace ksweep::command
