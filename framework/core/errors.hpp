// Errors that end a command. Each has its own exit status.
#pragma once

#include <stdexcept>

namespace ksweep {

enum ExitStatus { exit_ok = 0, exit_failed = 1, exit_usage = 2, exit_not_stored = 3 };

// Bad usage or input; nothing has run.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Results could not be stored.
struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace ksweep
