#pragma once

#include <stdexcept>
#include <string>

namespace ksweep {

// In place of a line's number.
constexpr int on_command_line = 0;
constexpr int whole_file = -1;

// A fault in an experiment. It becomes a UsageError where the file's name is known.
struct InputError : std::runtime_error {
  InputError(int line, const std::string& message, const char* example = "")
      : std::runtime_error(message), line(line), example(example) {}

  int line;
  const char* example;  // as in UsageError
};

}  // namespace ksweep
