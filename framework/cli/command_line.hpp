#pragma once

#include <vector>

#include "cli/command.hpp"

namespace ksweep {

// Runs the command that `words` name, or prints help, and returns the exit status. Throws
// UsageError.
int dispatch(const std::vector<Command>& commands, const TextList& words);

}  // namespace ksweep
