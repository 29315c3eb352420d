#pragma once

#include <string>

#include "plan/experiment.hpp"

namespace ksweep {

// "-" is standard input. A script has no sweeps yet. Throws UsageError, naming the file and the
// line.
Experiment read_experiment(const std::string& path);

// Gives a script's experiment the sweeps and settings that running it has declared. Throws the
// same.
void read_declared(Experiment& experiment, const std::string& toml);

}  // namespace ksweep
