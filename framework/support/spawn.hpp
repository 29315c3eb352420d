// Starting another program, with no shell in between.
#pragma once

#include <sys/types.h>
#include <unistd.h>
#include <optional>
#include <string>
#include <utility>
#include "support/text.hpp"

namespace ksweep {

// In place of a descriptor.
constexpr int null_device = -1;

// The program has no standard input.
struct Invocation {
  TextList arguments;
  std::string program;    // if empty, the first argument is looked for on the PATH
  TextList settings;      // NAME=VALUE, on top of this process's environment; the last one wins
  std::string directory;  // empty for this process's
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
  std::optional<std::pair<int, int>> passed;  // a descriptor here, and its number there
  bool leads_group = false;  // so that Ctrl-C does not reach it, and it can be killed whole
  bool resets_signals = false;
  // OMP_PROC_BIND pins a thread to one core, and a program would inherit that.
  bool takes_parents_cores = false;
};

// The caller must wait for it. Throws std::system_error.
pid_t spawn(const Invocation& invocation);

// Returns waitpid's status, or -1 if it is no child of this process.
int wait_for(pid_t pid);

}  // namespace ksweep
