#include "support/capture.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <set>
#include <system_error>

#include "support/children.hpp"

namespace ksweep {
namespace {

constexpr int not_started = 127;

[[noreturn]] void fail(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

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
class Subreaper {
 public:
  Subreaper() : earlier_(children()), adopted_before_(adopt_orphans(true)) {}
  ~Subreaper() {
    for (bool any = true; any;) {
      any = false;
      for (const pid_t pid : children()) {
        if (earlier_.contains(pid) || kill(pid, SIGKILL) != 0) continue;
        waitpid(pid, nullptr, 0);
        any = true;  // its own children are ours now
      }
    }
    adopt_orphans(adopted_before_);
  }

 private:
  std::set<pid_t> earlier_;
  bool adopted_before_;
};

struct Pipe {
  int ends[2];

  Pipe() {
    if (pipe2(ends, O_CLOEXEC) != 0) fail("cannot make a pipe");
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

Received receive(int descriptor, int wait_ms, std::size_t kept_at_each_end, Captured& captured) {
  std::string& output = captured.output;
  pollfd readable{descriptor, POLLIN, 0};
  if (poll(&readable, 1, wait_ms) <= 0) return Received::nothing;
  char block[1 << 16];
  const ssize_t count = read(descriptor, block, sizeof block);
  if (count <= 0) return count == 0 ? Received::end : Received::nothing;
  output.append(block, count);
  if (kept_at_each_end != 0 && output.size() > 3 * kept_at_each_end) {
    // Whole lines go, so that no new line is made of two halves.
    const size_t from = output.rfind('\n', kept_at_each_end) + 1;
    const size_t to = std::min(output.find('\n', 2 * kept_at_each_end), output.size());
    output.erase(from, to - from);
    captured.is_cut = true;
  }
  return Received::something;
}

// The pipe's end cannot mark the program's, since a straggler may hold it open.
int wait_and_receive(pid_t pid, bool leads_group, int descriptor, const CaptureOptions& options,
                     Captured& captured) {
  int status = 0;
  bool may_cancel = options.is_cancelled != nullptr;
  for (pid_t ended = 0; ended != pid;) {
    if (may_cancel && options.is_cancelled()) {
      kill(leads_group ? -pid : pid, SIGTERM);
      may_cancel = false;
    }
    const bool is_silent =
        receive(descriptor, 10, options.kept_at_each_end, captured) == Received::end;
    ended = waitpid(pid, &status, is_silent ? 0 : WNOHANG);
    if (ended < 0 && errno != EINTR) fail("cannot wait for the program");
  }
  return status;
}

}  // namespace

Captured run_to_end(Invocation invocation, const CaptureOptions& options) {
  Captured captured{};
  Pipe pipe;
  invocation.output = pipe.ends[1];
  if (options.errors != Errors::shown)
    invocation.errors = options.errors == Errors::captured ? pipe.ends[1] : null_device;
  {
    std::optional<Subreaper> subreaper;
    if (options.kills_orphans) subreaper.emplace();
    const auto start = std::chrono::steady_clock::now();
    const pid_t pid = spawn(invocation);
    pipe.close_writing_end();
    const int status =
        wait_and_receive(pid, invocation.leads_group, pipe.ends[0], options, captured);
    captured.ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    captured.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    captured.status = captured.signal != 0 ? 128 + captured.signal : WEXITSTATUS(status);
  }
  while (receive(pipe.ends[0], 0, options.kept_at_each_end, captured) == Received::something) {
  }
  return captured;
}

Captured capture(const TextList& command, Errors errors) {
  try {
    return run_to_end({.arguments = command}, {.errors = errors});
  } catch (const std::system_error&) {
    return {not_started};
  }
}

}  // namespace ksweep
