#include "process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <ksweep/sdk/failure.hpp>
#include <set>

namespace ksweep::command {
namespace {

constexpr size_t kept_at_each_end = size_t{4} << 20;

std::set<pid_t> children() {
  std::set<pid_t> found;
  siginfo_t unused;
  if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) != 0) return found;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    const pid_t pid = std::strtol(entry.path().filename().c_str(), nullptr, 10);
    // Only a parent may ask, and nothing is collected.
    if (pid > 0 && waitid(P_PID, pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0) found.insert(pid);
  }
  return found;
}

// While it lives, the program's orphans become this process's children; then they are killed.
class Orphanage {
 public:
  Orphanage() : earlier_(children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }
  ~Orphanage() {
    for (bool any = true; any;) {
      any = false;
      for (const pid_t pid : children()) {
        if (earlier_.contains(pid) || kill(pid, SIGKILL) != 0) continue;
        waitpid(pid, nullptr, 0);
        any = true;  // its own children are ours now
      }
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
  }

 private:
  std::set<pid_t> earlier_;
};

struct Pipe {
  int ends[2];

  Pipe() {
    if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot make a pipe: ", std::strerror(errno));
  }
  ~Pipe() {
    close(ends[0]);
    close_writing_end();
  }
  void close_writing_end() {
    if (ends[1] >= 0) close(ends[1]);
    ends[1] = -1;
  }
};

enum class Received { something, nothing, end };

Received receive(int descriptor, int wait_ms, std::string& output) {
  pollfd readable{descriptor, POLLIN, 0};
  if (poll(&readable, 1, wait_ms) <= 0) return Received::nothing;
  char block[1 << 16];
  const ssize_t count = read(descriptor, block, sizeof block);
  if (count <= 0) return count == 0 ? Received::end : Received::nothing;
  output.append(block, count);
  if (output.size() > 3 * kept_at_each_end) {
    // Whole lines go, so that no new line is made of two halves.
    const size_t from = output.rfind('\n', kept_at_each_end) + 1;
    const size_t to = std::min(output.find('\n', 2 * kept_at_each_end), output.size());
    output.erase(from, to - from);
  }
  return Received::something;
}

// The pipe's end cannot mark the program's, since a straggler may hold it open.
int wait_and_receive(pid_t pid, int descriptor, std::string& output) {
  int status = 0;
  for (pid_t ended = 0; ended != pid;) {
    const bool is_silent = receive(descriptor, 10, output) == Received::end;
    ended = waitpid(pid, &status, is_silent ? 0 : WNOHANG);
    if (ended < 0 && errno != EINTR) fail("cannot wait for the program: ", std::strerror(errno));
  }
  return status;
}

std::string describe_failure(int status) {
  if (WIFSIGNALED(status)) {
    return detail::concatenate("was ended by signal ", WTERMSIG(status), " (",
                               strsignal(WTERMSIG(status)), ")");
  }
  return WEXITSTATUS(status) == 0 ? ""
                                  : "exited with status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

Finished run_program(const Invocation& invocation) {
  Finished finished;
  Pipe pipe;
  {
    const Orphanage orphanage;
    const auto start = std::chrono::steady_clock::now();
    const pid_t pid = spawn(invocation, pipe.ends[1]);
    pipe.close_writing_end();
    finished.failure = describe_failure(wait_and_receive(pid, pipe.ends[0], finished.output));
    finished.ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  while (receive(pipe.ends[0], 0, finished.output) == Received::something) {
  }
  return finished;
}

}  // namespace ksweep::command
