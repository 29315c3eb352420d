// What both worker programs do, from their first request to their exit.
#pragma once

#include <memory>

#include "worker/transport.hpp"

namespace ksweep {

// `socket` leads to the coordinator; it is -1 on every rank but 0. `transport` may be null.
[[noreturn]] void work_and_exit(int socket, std::unique_ptr<Transport> transport);

}  // namespace ksweep
