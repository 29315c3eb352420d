#include "worker/lifetime.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <optional>
#include <thread>

#include "core/errors.hpp"
#include "device/pinning.hpp"
#include "support/children.hpp"
#include "worker/server.hpp"

namespace ksweep {
namespace {

void end_started_programs() {
  siginfo_t unused;
  const bool has_children = waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
  if (has_children) kill_descendants(getpid());
}

// However the coordinator ends, its end of the socket closes. A launcher then ends the other ranks.
void die_with_coordinator(int socket) {
  pollfd hang_up{socket, POLLRDHUP, 0};
  while (poll(&hang_up, 1, -1) <= 0) {
  }
  end_started_programs();
  kill(-getpid(), SIGKILL);
  kill(getpid(), SIGKILL);
}

}  // namespace

void work_and_exit(int socket, std::unique_ptr<Transport> transport) {
  unpin_first_thread();
  // The programs that a trial starts are not to be pinned by a choice that was ksweep's.
  if (std::getenv(own_pinning_variable) != nullptr) {
    for (const char* name : {own_pinning_variable, "OMP_PROC_BIND", "OMP_PLACES"}) unsetenv(name);
  }
  // When memory runs out, the kernel should take this process and not the coordinator.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // What a plugin printed before it crashed is what its author needs to see.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  adopt_orphans(true);
  std::optional<Channel> channel;
  if (socket >= 0) {
    channel.emplace(socket);
    std::thread(die_with_coordinator, socket).detach();
  }

  int status = exit_ok;
  try {
    RankGroup ranks(transport.get());
    serve(channel ? &*channel : nullptr, ranks);
    transport.reset();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ksweep-worker: %s\n", error.what());
    status = exit_failed;
  }
  end_started_programs();
  // The static destructors of several CUDA runtimes are slow, and have nothing left to save.
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace ksweep
