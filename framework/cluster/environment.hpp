// The user's variables that would mislead Slurm's commands, or the jobs that inherit them.
#pragma once

#include <string>

namespace ksweep {

// A user's defaults for a command, such as SQUEUE_PARTITION, would hide jobs from it.
void forget_variables(std::string_view prefix);

// This machine's GPUs, and all that describes the job from which ksweep is run, if there is one.
void forget_allocation();
// The SBATCH_ variables that would override the #SBATCH lines of this script.
void forget_overrides(const std::string& script);

// The same two, in bash.
std::string bash_forgetting_allocation();
std::string bash_forgetting_overrides(const std::string& script);

}  // namespace ksweep
