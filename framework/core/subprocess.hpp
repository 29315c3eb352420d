// Running another program, with no shell in between.
#pragma once

#include <optional>
#include <string>

#include "core/value.hpp"

namespace ksweep {

struct Captured {
  int status;  // the exit status, or 128 + the signal's number; 127 if it could not be started
  std::string output;
};

enum class Errors { discarded, captured, shown };

// The first word is looked for on the PATH. Waits for the program's end.
Captured capture(const TextList& command, Errors errors = Errors::discarded);

// The first executable of this name on the PATH, or else in `other_folders`.
std::optional<std::string> find_program(const std::string& name, TextList other_folders = {});

// One word for a POSIX shell, quoted only if it has to be.
std::string shell_word(const std::string& text);

}  // namespace ksweep
