#pragma once

#include <cstdlib>
#include <filesystem>
#include "support/session.hpp"

namespace ksweep::test {

// A shell script that comes first on the session's PATH.
inline void add_program(Session& session, const std::string& name, const std::string& script) {
  std::filesystem::permissions(session.write(name, "#!/bin/sh\n" + script),
                               std::filesystem::perms::owner_all);
  const std::string earlier =
      session.environment.empty() ? std::getenv("PATH") : session.environment[0].substr(5);
  session.environment = {
      "PATH=" + std::filesystem::path(session.path(name)).parent_path().string() + ":" + earlier};
}

}  // namespace ksweep::test
