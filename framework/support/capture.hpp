// Running another program to its end, and keeping what it prints.
#pragma once

#include <string>
#include "support/spawn.hpp"

namespace ksweep {

struct Captured {
  int status;  // the exit status, or 128 + the signal's number
  std::string output;
  int signal = 0;  // that ended it
  double ms = 0;
  bool is_cut = false;  // the output was over three times `kept_at_each_end`
};

enum class Errors { discarded, captured, shown };

struct CaptureOptions {
  Errors errors = Errors::discarded;
  std::size_t kept_at_each_end = 0;  // in bytes, of a flood of output; 0 keeps it all
  // Whatever it leaves running. No other thread may start a program meanwhile.
  bool kills_orphans = false;
  // Asked while the program runs. Once it is true, the program or its group is sent SIGTERM.
  bool (*is_cancelled)() = nullptr;
};

// Throws std::system_error.
Captured run_to_end(Invocation invocation, const CaptureOptions& options);

// As in a shell, the status is 127 if the program could not be started.
Captured capture(const TextList& command, Errors errors = Errors::discarded);

}  // namespace ksweep
