// The files that decide what a command does, as far as they can be told without running it.
#pragma once

#include <string>

#include "support/spawn.hpp"

namespace ksweep::command {

// Changes with the program, the files and programs that its arguments name, the programs that a
// script among them names by a path, and their libraries other than the system's.
std::string hash_of_files(const Invocation& invocation);

// Whether one of those programs is built on the GAP suite's reader, as GMS's are too.
bool uses_gap_reader(const Invocation& invocation);

}  // namespace ksweep::command
