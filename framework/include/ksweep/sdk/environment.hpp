// Settings from the environment, and the folders for what a plugin keeps between campaigns.
#pragma once

#include <cstdlib>
#include <string>

namespace ksweep {

// Empty if the variable is not set.
inline std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// ksweep/NAME under $XDG_CACHE_HOME or ~/.cache, unless `variable` names another folder or says
// "off". Empty if there is to be no cache. The folder may not exist yet.
inline std::string cache_folder(const std::string& name, const char* variable = nullptr) {
  const std::string chosen = variable != nullptr ? setting(variable) : "";
  if (!chosen.empty()) return chosen == "off" ? "" : chosen;
  if (!setting("XDG_CACHE_HOME").empty()) return setting("XDG_CACHE_HOME") + "/ksweep/" + name;
  return setting("HOME").empty() ? "" : setting("HOME") + "/.cache/ksweep/" + name;
}

}  // namespace ksweep
