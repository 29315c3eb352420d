// A session that has the probe plugins, and quick settings for them.
#pragma once

#include <sstream>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {

using Texts = std::vector<std::string>;

inline std::string fixture_folder(const std::string& name) {
  return build_directory() / "tests/plugins" / name;
}

// An experiment of one sweep with these lines.
inline std::string sweep(const std::string& lines, const std::string& measure = "samples = 3") {
  return "[measure]\ncache = 'hot'\nwarmup = 1\n" + measure + "\n[[sweep]]\n" + lines + "\n";
}

// The same for the kernel `probe` on one thread. `lines` start at line 9.
inline std::string probe(const std::string& lines, const std::string& measure = "samples = 3") {
  return sweep("kernel = 'probe'\ndevices = 'cpu'\nthreads = 1\n" + lines, measure);
}

struct Bench : Session {
  Bench() {
    environment = {"KSWEEP_PLUGIN_PATH=" + fixture_folder("cpu"), "PROBE_LOG=" + path("log")};
  }

  // The rest of each line of the probe's log that starts with this word.
  Texts logged(const std::string& word) const {
    Texts found;
    std::istringstream log(read_file(path("log")));
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with(word + " ")) found.push_back(line.substr(word.size() + 1));
    }
    return found;
  }

  Record trial_of(const std::string& variant) const {
    return query("SELECT * FROM results WHERE variant = '" + variant + "'").at(0);
  }
};

}  // namespace ksweep::test
