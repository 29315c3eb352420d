#include "support/process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>
#include "support/spawn.hpp"

namespace ksweep::test {

Process::Process(const Arguments& command, const std::filesystem::path& directory) {
  Arguments words{"env"};
  words.insert(words.end(), command.begin(), command.end());
  const int create = O_WRONLY | O_CREAT | O_CLOEXEC;
  const int out = open(streams_.path("out").c_str(), create, 0600);
  const int err = open(streams_.path("err").c_str(), create, 0600);
  pid_ = spawn({.arguments = words, .directory = directory, .output = out, .errors = err});
  close(out);
  close(err);
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait_for(pid_);
}

Finished Process::wait() {
  const int status = wait_for(pid_);
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read_file(streams_.path("out")), err_so_far()};
}

std::filesystem::path build_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::string program(const std::string& name) { return build_directory() / "bin" / name; }

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace ksweep::test
