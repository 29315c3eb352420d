// An experiment on an external program that prints whichever time a test gives it.
#pragma once

#include <filesystem>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {

struct Nightly : Session {
  Nightly() {
    build(1);
    declare("command = ['./program', '{n}']\nn = [1, 2, 3, 4]");
  }

  void script(const std::string& name, const std::string& body) const {
    std::filesystem::permissions(write(name, "#!/bin/sh\n" + body + "\n"),
                                 std::filesystem::perms::owner_all);
  }
  void build(int ms) const { script("program", "echo time " + std::to_string(ms)); }
  void declare(const std::string& params) const {
    write("e.toml",
          "[measure]\nsamples = 1\nwarmup = 0\ncache = 'hot'\n[[sweep]]\nkernel = "
          "'command'\nthreads = 1\n"
          "[sweep.params]\ntime = 'time (.*)'\ntime_unit = 'ms'\n" +
              params + "\n");
  }

  Finished measure(Arguments options = {}) const {
    options.insert(options.begin(), {"run", "e.toml"});
    return ksweep(options);
  }
  std::string csv(const std::string& sql, const std::string& file) const {
    return ksweep({"query", sql, "--format=csv", "--db", file}).out;
  }
  // For each campaign, oldest first, the sum of the times that it shows.
  Arguments sums() const {
    return column(
        "SELECT printf('%g', total(median_ms)) FROM results WHERE NOT superseded "
        "GROUP BY campaign_id ORDER BY min(started_at)");
  }
};

}  // namespace ksweep::test
