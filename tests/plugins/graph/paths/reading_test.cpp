// How a kernel reads its file, and what is stored of that.
#include "plugins/graph/support/campaigns.hpp"

namespace ksweep::test {
namespace {

struct Reading : Session {
  Record trial(const std::string& kernel, const std::string& graph,
               const std::string& params = "") const {
    Record found = run_verified(*this, {{kernel, "cpu", {graph}, params, "threads = 1"}}).at(0);
    found.merge(
        query("SELECT * FROM results WHERE trial_id = '" + found.at("trial_id") + "'").at(0));
    return found;
  }
};

TEST_CASE_METHOD(Reading, "a file's one-way arcs are followed unless directed is false") {
  write("arcs.gr", "p sp 3 3\na 1 2 20\na 2 3 5\na 3 1 2\n");
  const Record followed = trial("sssp", "arcs.gr", "source = 1");
  CHECK(followed.at("distance_sum") == "45");
  CHECK(followed.at("problem_id") == trial("sssp", "arcs.gr", "directed = true").at("problem_id"));
  const Record bent = trial("sssp", "arcs.gr", "source = 1, directed = false");
  CHECK(bent.at("distance_sum") == "9");
  CHECK_THAT(bent.at("notes"), contains("one-way arcs are read as undirected"));
  for (const char* kernel : {"bfs", "pagerank"})
    CHECK(trial(kernel, "arcs.gr").at("directed") == "1");

  REQUIRE(run("[[sweep]]\nkernel = 'command'\nas = { kernel = 'bfs', variant = 'cat' }\n"
              "params = { graph = 'arcs.gr', command = ['cat', '{graph.el}'] }\n",
              {"--samples=1"})
              .status == 0);
  CHECK(value("SELECT count(DISTINCT problem_id) FROM results WHERE kernel = 'bfs'") == "1");
}

TEST_CASE_METHOD(Reading, "a problem without columns has the id that version 0.1.0 stored") {
  write("both.gr", "p sp 2 2\na 1 2 3\na 2 1 3\n");
  CHECK(trial("sssp", "both.gr").at("problem_id") == "bb04695ea3d47975");
}

TEST_CASE_METHOD(Reading, "kernels and commands take columns, and store what was dropped") {
  write("met.txt", "100 1 2 7\n100 2 3 4\n120 3 2 5\n120 1 1 9\n140 1 2 8\n140 1 2 9\n");
  const Finished refused = ksweep({"run", "--kernel", "sssp", "--set", "graph=met.txt"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("columns = "));
  const Record read = trial("sssp", "met.txt", "columns = '2:3:4', source = 1");
  CHECK(read.at("distance_sum") == "18");
  CHECK(read.at("notes") ==
        R"({"graph":["dropped 1 self loop and 3 repeated edges","weights from column 4"]})");

  REQUIRE(run("[[sweep]]\nkernel = 'command'\nparams = { graph = 'met.txt', "
              "command = ['wc', '-l', '{graph.el}'], answers = ['lines=^([0-9]+)'] }\n",
              {"--samples=1", "--set", "columns=2:3"})
              .status == 0);
  CHECK(value("SELECT json_extract(outputs, '$.lines') FROM results WHERE kernel = 'command'") ==
        "2");
}

}  // namespace
}  // namespace ksweep::test
