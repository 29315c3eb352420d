// Errors that end a command. Each has its own exit status.
#pragma once

#include <stdexcept>
#include "support/usage_error.hpp"

namespace ksweep {

enum ExitStatus { exit_ok = 0, exit_failed = 1, exit_usage = 2, exit_not_stored = 3 };

// A database's own bytes are at fault, as they are not when the disk is full or the file is locked.
struct DamagedDatabase : UsageError {
  using UsageError::UsageError;
};

// A database that only a later ksweep can read.
struct NewerDatabase : UsageError {
  using UsageError::UsageError;
};

// Results could not be stored.
struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace ksweep
