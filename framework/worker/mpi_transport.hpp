#pragma once

#include <memory>

#include "worker/transport.hpp"

namespace ksweep {

// Starts MPI, and its destructor ends it. An error of MPI ends every rank.
std::unique_ptr<Transport> start_mpi();

}  // namespace ksweep
