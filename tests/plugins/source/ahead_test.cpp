// Compiling ahead under a budget.
#include <sstream>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("every trial is foreseen before it is prepared, under any budget") {
  const Arguments options =
      GENERATE(Arguments{"--budget-time", "1h"}, Arguments{"--budget-trials", "60"},
               Arguments{"--budget-time", "1h", "--strategy", "adaptive"});
  Session session;
  session.environment = {"KSWEEP_PLUGIN_PATH=" +
                         (build_directory() / "tests/plugins/compiling").string()};
  session.write("a.cu", "code");
  // The plugin prints the sum of the tiles that it foresees, which here gives their number.
  const Finished run = session.run(
      "[measure]\nsamples = 1\ncache = 'hot'\n[sweep]\nkernel = 'compiling'\ndevices = 'cpu'\n"
      "params = { file = 'a.cu', n = 5, TILE = 100, V = { from = 1, to = 60 } }",
      options);
  REQUIRE(run.status == 0);
  int foreseen = 0;
  std::istringstream lines(run.err);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("foresaw tiles of ")) foreseen += std::stoi(line.substr(17)) / 100;
  }
  CHECK(foreseen == 60);
}

}  // namespace
}  // namespace ksweep::test
