// Runs the real programs from tests.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "support/scratch.hpp"

namespace ksweep::test {

using Arguments = std::vector<std::string>;

struct Finished {
  int status;  // the exit status, or minus the signal that killed the program
  std::string out;
  std::string err;
};

class Process {
 public:
  // `command` is read as env(1) reads it: NAME=VALUE settings, then the program and its arguments.
  explicit Process(const Arguments& command, const std::filesystem::path& directory = ".");
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  std::string err_so_far() const { return read_file(streams_.path("err")); }
  Finished wait();

 private:
  Scratch streams_;
  pid_t pid_;
};

// Paths are found from the test program's own place, so a build folder can be moved.
std::filesystem::path build_directory();
// The path of build/bin/NAME.
std::string program(const std::string& name);

// Polls `condition` for up to a minute; false if it never held.
bool eventually(const std::function<bool()>& condition);

}  // namespace ksweep::test
