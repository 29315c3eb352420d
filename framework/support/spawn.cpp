#include "support/spawn.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace ksweep {
namespace {

// While it lives, this thread may run wherever this process's parent may.
class ParentsAffinity {
 public:
  explicit ParentsAffinity(bool is_wanted) {
    cpu_set_t whole;
    is_changed_ = is_wanted && sched_getaffinity(0, sizeof own_, &own_) == 0 &&
                  sched_getaffinity(getppid(), sizeof whole, &whole) == 0 &&
                  sched_setaffinity(0, sizeof whole, &whole) == 0;
  }
  ~ParentsAffinity() {
    if (is_changed_) sched_setaffinity(0, sizeof own_, &own_);
  }

 private:
  cpu_set_t own_;
  bool is_changed_;
};

TextList environment_with(const TextList& settings) {
  TextList environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  for (const std::string& setting : settings) {
    const std::string name = setting.substr(0, setting.find('=') + 1);
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(name); });
    environment.push_back(setting);
  }
  return environment;
}

std::vector<char*> pointers_to(const TextList& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = const_cast<char*>(texts[i].c_str());
  return pointers;
}

void redirect(posix_spawn_file_actions_t& actions, int stream, int to) {
  if (to == null_device) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null",
                                     stream == STDIN_FILENO ? O_RDONLY : O_WRONLY, 0);
  } else if (to != stream) {
    posix_spawn_file_actions_adddup2(&actions, to, stream);
  }
}

}  // namespace

pid_t spawn(const Invocation& invocation) {
  const std::string& program =
      invocation.program.empty() ? invocation.arguments.at(0) : invocation.program;
  const TextList environment = environment_with(invocation.settings);
  const std::vector<char*> argument_pointers = pointers_to(invocation.arguments);
  const std::vector<char*> environment_pointers = pointers_to(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  redirect(actions, STDIN_FILENO, null_device);
  redirect(actions, STDOUT_FILENO, invocation.output);
  redirect(actions, STDERR_FILENO, invocation.errors);
  if (invocation.passed) {
    posix_spawn_file_actions_adddup2(&actions, invocation.passed->first, invocation.passed->second);
  }
  if (!invocation.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, invocation.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  const int flags =
      (invocation.resets_signals ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF : 0) |
      (invocation.leads_group ? POSIX_SPAWN_SETPGROUP : 0);
  posix_spawnattr_setflags(&attributes, static_cast<short>(flags));

  const ParentsAffinity affinity(invocation.takes_parents_cores);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, program.c_str(), &actions, &attributes,
                                 argument_pointers.data(), environment_pointers.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start " + program);
  return pid;
}

int wait_for(pid_t pid) {
  int status = -1;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace ksweep
