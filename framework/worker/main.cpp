// The process in which plugins run, so that whatever they do costs one trial.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <fstream>
#include <thread>

#include "core/errors.hpp"
#include "core/messages.hpp"
#include "worker/server.hpp"

namespace {

// However the coordinator ends, its end of the socket closes. The worker leads a process group,
// so this also ends the programs that a plugin started.
void die_with_coordinator() {
  pollfd hang_up{ksweep::worker_socket, POLLRDHUP, 0};
  while (poll(&hang_up, 1, -1) <= 0) {
  }
  kill(-getpid(), SIGKILL);
}

}  // namespace

int main() {
  if (fcntl(ksweep::worker_socket, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("ksweep-worker is started by ksweep; run `ksweep --help`\n", stderr);
    return ksweep::exit_usage;
  }
  // When memory runs out, the kernel should take this process and not the coordinator.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // What a plugin printed before it crashed is what its author needs to see.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::thread(die_with_coordinator).detach();

  ksweep::Channel channel(ksweep::worker_socket);
  int status = ksweep::exit_ok;
  try {
    ksweep::serve(channel);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ksweep-worker: %s\n", error.what());
    status = ksweep::exit_failed;
  }
  // The static destructors of several CUDA runtimes are slow, and have nothing left to save.
  std::fflush(nullptr);
  _exit(status);
}
