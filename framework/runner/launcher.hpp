// The program that starts the ranks of a trial: mpirun, srun, or what KSWEEP_LAUNCHER names.
#pragma once

#include <string>

#include "core/value.hpp"

namespace ksweep {

// Empty if this installation has the worker for ranks.
std::string why_no_ranks();

// The launcher and its options. Throws UsageError if there is none.
TextList find_launcher();

// NAME=VALUE settings that a launcher gets unless the user has set them.
TextList launcher_settings();

std::string rank_worker_path();

}  // namespace ksweep
