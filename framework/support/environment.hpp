// Settings from the environment.
#pragma once

#include <cstdlib>
#include <string>

namespace ksweep {

// Empty if the variable is not set.
inline std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace ksweep
