#pragma once

#include <string>

#include "plan/experiment.hpp"

namespace ksweep {

// Throws UsageError, naming the file and the line.
Experiment read_experiment(const std::string& path);

}  // namespace ksweep
