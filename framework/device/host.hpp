// Facts about the host, from Linux.
#pragma once

#include <cstddef>
#include <string>

#include "core/machine.hpp"

namespace ksweep {

// Without its GPUs.
Machine describe_host();

std::string host_name();

// The cores that affinity (Slurm, taskset) and a container's quota leave to this process.
unsigned usable_cores();
std::size_t largest_cache_bytes();

}  // namespace ksweep
