#pragma once

#include <memory>

#include "worker/transport.hpp"

namespace ksweep {

// Starts MPI, and its destructor ends it. An error of MPI ends every rank.
std::unique_ptr<Transport> start_mpi();

// Whether the library can be handed GPU memory.
bool is_mpi_cuda_aware();

}  // namespace ksweep
