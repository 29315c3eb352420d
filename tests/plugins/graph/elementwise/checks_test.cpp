// The checks of kcore, coloring and similarity notice one bad element, and name it.
#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {
namespace {

TEST_CASE("one wrong or unwritten element fails a graph kernel's check") {
  const Session session;
  const auto graph =
      write_graph(session, "complete", 4, {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}});
  const std::string variants = "variants = ['right', 'last_too_low', 'last_unwritten']";
  const Finished finished =
      session.run(experiment_of({{"kcore", "cpu", {graph}, "", variants},
                                 {"coloring", "cpu", {graph}, "", variants},
                                 {"similarity", "cpu", {graph}, "", variants}}),
                  {"--plugin-dir", build_directory() / "tests/faulty-graph-plugins"});
  INFO(finished.err);
  REQUIRE(finished.status == 1);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'ok' AND variant = 'right'") ==
        3);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'wrong'") == 6);

  const auto message = [&](const std::string& kernel) {
    return session.value(
        "SELECT message FROM results WHERE variant = 'last_too_low' AND kernel = '" + kernel + "'");
  };
  CHECK_THAT(message("kcore"), contains("vertex 4 has the core number 2 instead of 3"));
  CHECK_THAT(message("coloring"), contains("the neighbours 3 and 4 both have the colour 2"));
  CHECK_THAT(message("similarity"), contains("between 3 and 4 has the score -0.5 instead of 0.5"));
}

TEST_CASE("an answer that fits only the given graph fails on fresh input") {
  const Session session;
  const auto graph =
      write_graph(session, "complete", 4, {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}});
  session.ksweep({"run", "--kernel", "kcore", "--variant", "knows_graph", "--set", "graph=" + graph,
                  "--samples", "2", "--plugin-dir",
                  build_directory() / "tests/faulty-graph-plugins"});
  CHECK(session.value("SELECT status || ': ' || message FROM results") ==
        "wrong: on fresh input: vertex 0 has the core number 3 instead of 1");
}

TEST_CASE("an unknown similarity measure is refused with the known ones") {
  const Finished finished =
      Session().run(experiment_of({{"similarity", "cpu", {"grid:2x2"}, "measure = 'cosine'"}}));
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, contains("adamic_adar"));
}

}  // namespace
}  // namespace ksweep::test
