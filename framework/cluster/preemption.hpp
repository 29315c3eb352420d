// In a grace time before preemption Slurm signals only what srun started.
#pragma once

#include <string>

namespace ksweep {

// Asks Slurm about the job that this process is in. scontrol may lie beside the launcher.
bool is_slurm_job_ending(const std::string& launcher);

}  // namespace ksweep
