// The process in which plugins run, so that whatever they do costs one trial.
#include <fcntl.h>

#include <cstdio>

#include "core/errors.hpp"
#include "core/messages.hpp"
#include "worker/lifetime.hpp"

int main() {
  if (fcntl(ksweep::worker_socket, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("ksweep-worker is started by ksweep; run `ksweep --help`\n", stderr);
    return ksweep::exit_usage;
  }
  ksweep::work_and_exit(ksweep::worker_socket, nullptr);
}
