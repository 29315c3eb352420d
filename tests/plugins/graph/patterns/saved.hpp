#pragma once

#include <filesystem>
#include <string>

#include "support/session.hpp"

namespace ksweep::test {

// The text of the file with this ending that `--save saved` wrote; empty if there is none.
inline std::string saved_file(const Session& session, const std::string& ending) {
  for (const auto& entry : std::filesystem::directory_iterator(session.path("saved"))) {
    if (entry.path().string().ends_with(ending)) return read_file(entry.path());
  }
  return "";
}

}  // namespace ksweep::test
