// The worker as a library, for a Python interpreter to load.
#include <fcntl.h>

#include "core/messages.hpp"
#include "worker/lifetime.hpp"
#include "worker/script.hpp"

extern "C" KSWEEP_EXPORT void ksweep_work_and_exit(ksweep::ScriptLoader loader) {
  fcntl(ksweep::worker_socket, F_SETFD, FD_CLOEXEC);
  ksweep::script_loader = loader;
  ksweep::work_and_exit(ksweep::worker_socket, nullptr);
}
