// The checks of bfs and sssp notice each kind of wrong answer, and bad input is explained.
#include "plugins/graph/support/campaigns.hpp"

namespace ksweep::test {
namespace {

// `messages` has words from each wrong variant's message; the other variants must pass.
void check_variants(const std::string& kernel, const Record& messages, const std::string& right) {
  const Session session;
  const std::string graph = session.write(
      "graph.csv", "source,target,weight\na,b,1\na,c,3\nb,c,1\nb,d,5\nc,d,2.5\nd,e,0\nf,g,0\n");
  std::string variants = right;
  for (const auto& entry : messages) variants += ", '" + entry.first + "'";
  const Finished finished = session.run(
      experiment_of({{kernel, "cpu", {graph}, "source = 'a'", "variants = [" + variants + "]"}}),
      {"--plugin-dir", build_directory() / "tests/faulty-path-plugins"});
  INFO(finished.err);
  REQUIRE(finished.status == 1);
  CHECK(session.value("SELECT group_concat(quote(variant), ', ') FROM "
                      "(SELECT variant FROM results WHERE status = 'ok' ORDER BY 1)") == right);
  for (const auto& [variant, words] : messages) {
    CHECK_THAT(session.value("SELECT message FROM results WHERE status = 'wrong' AND variant = '" +
                             variant + "'"),
               contains(words));
  }
}

TEST_CASE("the check of bfs takes any valid tree, and nothing else") {
  check_variants("bfs",
                 {{"last_unwritten", "vertex g has a parent that is no vertex"},
                  {"source_has_parent", "vertex a is the source, but"},
                  {"second_root", "vertex f has the impossible depth 0"},
                  {"no_such_edge", "vertex e has the parent a, from which no edge"},
                  {"too_shallow", "vertex e is at depth 2, but its parent d"},
                  {"long_way", "its neighbour c is at depth 2"},
                  {"gives_up", "its neighbour e was not reached"},
                  {"orphan", "vertex e has a parent that is no vertex"},
                  {"cycle", "vertex f is at depth 1, but its parent g"}},
                 "'right', 'right_too'");
}

TEST_CASE("the check of sssp is exact, and cycles of zero weight do not fool it") {
  check_variants("sssp",
                 {{"last_unwritten", "vertex g has the distance"},
                  {"shifted", "vertex a is the source, but has the distance 1"},
                  {"long_way", "vertex c offers its neighbour d the distance 4.5 instead of 6"},
                  {"gives_up", "its neighbour e the distance 4.5 instead of inf"},
                  {"last_bit", "vertex d has the distance 4.49999"},
                  {"zero_cycle", "vertex d has the distance 4, but no path is that short"},
                  {"lone_cycle", "vertex f has the distance 7, but no path is that short"}},
                 "'right'");
}

TEST_CASE("an unknown source fails its own trials, and names the remedy") {
  const Session session;
  const std::string sources = "source = ['9', 'x', '-1', '8']";
  const Finished finished = session.run(experiment_of(
      {{"bfs", "cpu", {"grid:3x3"}, sources}, {"sssp", "cpu", {"grid:3x3"}, sources}}));
  CHECK(finished.status == 1);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'ok'") == 2);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'error' AND message LIKE "
                       "'%is not in the graph%from ''0'' to ''8''%leave source out%''4''%'") == 6);
}

TEST_CASE("a vertex's name may be written as a number") {
  const Session session;
  session.run(
      "[measure]\nsamples = 1\n[[sweep]]\nkernel = 'bfs'\ndevices = 'cpu'\n"
      "params = { graph = 'grid:3x3', source = [4, 5] }\nexpect = { source_name = 4 }");
  CHECK(session.column("SELECT status FROM results ORDER BY params") == Arguments{"ok", "wrong"});
}

TEST_CASE("sssp refuses bad weights before it runs, and bfs ignores them") {
  for (const std::string weight : {"-2", "nan", "inf"}) {
    const Session session;
    const std::string graph = session.write("bad.wel", "0 1 1\n1 2 " + weight + "\n2 3 1\n");
    const Finished finished = session.run(experiment_of({{"sssp", "cpu", {graph}}}));
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains("bad.wel:2") && contains(weight));
    CHECK(run_verified(session, {{"bfs", "cpu", {graph}}}).at(0).at("reached") == "4");
  }
}

TEST_CASE("a graph with no vertices, and a negative delta, are refused") {
  const Session session;
  const std::string empty = session.write("empty.gr", "p sp 0 0\n");
  for (const char* kernel : {"bfs", "sssp"}) {
    const Finished finished = session.run(experiment_of({{kernel, "cpu", {empty}}}));
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains("no vertices"));
  }
  const Finished finished = session.run(experiment_of({{"sssp", "cpu", {"kron:3"}, "delta = -1"}}));
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, contains("delta must be at least 0"));
}

void overflow(const std::string& device) {
  const Session session;
  const std::string graph = session.write("huge.wel", "0 1 1e308\n1 2 1e308\n");
  CHECK(session.run(experiment_of({{"sssp", device, {graph}, "source = ['0', '1']"}})).status == 1);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'error' AND message LIKE "
                       "'%too large for a double; scale the weights down'") == 2);
}
TEST_ON_CPU_AND_GPU("distances past the range of a double are an error", overflow);

}  // namespace
}  // namespace ksweep::test
