// Settings from the environment.
#pragma once

#include <cstdlib>
#include <string>

namespace ksweep {

// In a submitted job this names a frozen copy, which is read in place of the file of its name in
// the experiment's folder. Paths inside that file start from the experiment's folder.
constexpr const char* frozen_file_variable = "KSWEEP_FROZEN_FILE";

// The file that it is a copy of.
constexpr const char* original_file_variable = "KSWEEP_ORIGINAL_FILE";

// The interpreter in which Python functions run.
constexpr const char* python_variable = "KSWEEP_PYTHON";

// Empty if the variable is not set.
inline std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace ksweep
