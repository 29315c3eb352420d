// The program that starts the ranks of a trial: mpirun, srun, or what KSWEEP_LAUNCHER names.
#pragma once

#include <string>

#include "core/value.hpp"

namespace ksweep {

// Empty if this installation has the worker for ranks.
std::string why_no_ranks();

// The launcher and its options. Throws UsageError if there is none.
TextList find_launcher();

// What may be stored or shown of a launcher's command, whose arguments can hold a secret.
std::string launcher_name(const TextList& command);

// NAME=VALUE settings for the environment of this launcher.
TextList launcher_settings(const std::string& program);

std::string rank_worker_path();

}  // namespace ksweep
