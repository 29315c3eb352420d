#include "spawn.hpp"

#include <fcntl.h>
#include <omp.h>
#include <sched.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <ksweep/sdk/failure.hpp>

namespace ksweep {
namespace {

// OMP_PROC_BIND pins this thread to one core, and a program would inherit that.
class Unpinned {
 public:
  Unpinned() {
    cpu_set_t whole;
    was_pinned_ = omp_get_proc_bind() != omp_proc_bind_false &&
                  sched_getaffinity(0, sizeof pinned_, &pinned_) == 0 &&
                  sched_getaffinity(getppid(), sizeof whole, &whole) == 0 &&
                  sched_setaffinity(0, sizeof whole, &whole) == 0;
  }
  ~Unpinned() {
    if (was_pinned_) sched_setaffinity(0, sizeof pinned_, &pinned_);
  }

 private:
  cpu_set_t pinned_;
  bool was_pinned_;
};

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = const_cast<char*>(strings[i].c_str());
  return pointers;
}

}  // namespace

pid_t spawn(const Invocation& invocation, int output) {
  const std::vector<char*> arguments = pointers_to(invocation.arguments);
  const std::vector<char*> environment = pointers_to(invocation.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  if (invocation.directory != ".")
    posix_spawn_file_actions_addchdir_np(&actions, invocation.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const Unpinned unpinned;
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, invocation.program.c_str(), &actions, &attributes, arguments.data(),
                  invocation.environment.empty() ? environ : environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail("cannot start ", invocation.program, ": ", std::strerror(error),
         error == ENOEXEC || error == ENOENT ? "; a script needs a #! line with its interpreter"
                                             : "");
  }
  return pid;
}

}  // namespace ksweep
