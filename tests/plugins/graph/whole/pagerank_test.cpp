// The answers of `pagerank`, against a serial iteration over the edges that the test wrote. An `ok`
// trial has also had every rank checked by the plugin, and the last test shows that this can fail.
#include <cmath>
#include <set>

#include "inputs.hpp"

namespace ksweep::test {
namespace {

struct Serial {
  std::vector<double> ranks;
  std::vector<double> changes;  // of each step
};

Serial serial_pagerank(const EdgeList& graph, bool directed, double damping, int steps) {
  std::set<std::pair<unsigned, unsigned>> distinct;
  for (const auto& [from, to] : graph.edges) {
    if (from == to) continue;
    distinct.emplace(from, to);
    if (!directed) distinct.emplace(to, from);
  }
  const Edges arcs(distinct.begin(), distinct.end());
  const unsigned count = graph.vertex_count;
  std::vector<unsigned> degrees(count);
  for (const auto& arc : arcs) ++degrees[arc.first];

  Serial serial;
  const double scale = count - damping * std::ranges::count(degrees, 0U);
  for (const unsigned degree : degrees)
    serial.ranks.push_back((degree > 0 ? 1 : 1 - damping) / scale);
  for (int step = 0; step < steps; ++step) {
    std::vector<double> next(count);
    for (const auto& [from, to] : arcs) next[to] += damping * serial.ranks[from] / degrees[from];
    const double rest = (1 - std::accumulate(next.begin(), next.end(), 0.0)) / count;
    double& change = serial.changes.emplace_back();
    for (unsigned v = 0; v < count; ++v) {
      next[v] += rest;
      change += std::abs(next[v] - serial.ranks[v]);
    }
    serial.ranks = next;
  }
  return serial;
}

// Left to itself, `binned` would bin none of these graphs.
std::string layouts(const std::string& device) {
  return device == "gpu" ? ", bins = ['always', 'never']" : "";
}

void ranks_of_random_graphs(const std::string& device) {
  const Scratch folder;
  const auto graphs = write_test_graphs(folder);
  // One tolerance is met in floats, and the other in doubles.
  const std::string params =
      "directed = [false, true], damping = [0.85, 0.4], tolerance = [1e-4, 1e-9]" + layouts(device);
  const std::string settings = "zip = [['damping', 'tolerance']]\n" + many_shapes(device);
  std::map<std::string, Serial> known;
  for (Record& trial : run_politely({{"pagerank", device, paths_of(graphs), params, settings}})) {
    INFO(trial["label"]);
    Serial& serial =
        known[trial["graph"] + trial["directed"] + trial["damping"] + trial["iterations"]];
    if (serial.ranks.empty()) {
      serial = serial_pagerank(graphs.at(trial["graph"]), trial["directed"] == "1",
                               std::stod(trial["damping"]), std::stoi(trial["iterations"]));
    }
    const double tolerance = std::stod(trial["tolerance"]);
    CHECK(serial.changes.back() <= tolerance * 1.01);
    if (serial.changes.size() > 1) CHECK(serial.changes.end()[-2] > tolerance * 0.99);
    CHECK(serial.ranks.at(std::stoi(trial["top_vertex"]) - 1) >=
          std::ranges::max(serial.ranks) * (1 - 2e-6));
  }
}
TEST_ON_CPU_AND_GPU("pagerank agrees with a serial iteration", ranks_of_random_graphs);

void top_vertices(const std::string& device) {
  const Scratch folder;
  const Record known{
      {folder.write("names.csv", "source,target\nzoe,bob\namy,bob\nkim,bob\nbob,amy\n"), "bob"},
      {folder.write("sparse.el", "900 17\n17 5000000000\n900 5000000000\n3 5000000000\n"),
       "5000000000"},
      {folder.write("cycle.el", "40 30\n30 20\n20 50\n50 40\n"), "20"},  // all are tied
      {write_matrix(folder, "edgeless", {5, {}}), "1"},
      {write_matrix(folder, "star", star_of(100000)), "100000"}};
  const std::string params = "directed = [false, true], tolerance = [1e-4, 1e-8]" + layouts(device);
  for (Record& trial : run_politely({{"pagerank", device, paths_of(known), params}})) {
    INFO(trial["label"]);
    CHECK(trial["top_vertex"] == known.at(trial["graph"]));
  }
}
TEST_ON_CPU_AND_GPU("the top vertex is the first of the best, by the file's name", top_vertices);

// In both, the vertices next to a corner gain most, and they are tied.
void ranks_of_deep_graphs(const std::string& device) {
  const Record known{{"grid:1x1000000", "1"}, {"grid:300x300", "301"}};
  for (Record& trial : run_politely({{"pagerank", device, paths_of(known), "tolerance = 1e-7"}})) {
    INFO(trial["label"]);
    CHECK(trial["top_vertex"] == known.at(trial["graph"]));
  }
}
TEST_ON_CPU_AND_GPU("pagerank of a long path and a grid", ranks_of_deep_graphs);

TEST_CASE("pagerank finds the same top vertex whether or not it bins a large graph", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  std::vector<Record> trials = run_politely({{"pagerank",
                                              "gpu",
                                              {"kron:18"},
                                              "bins = ['auto', 'always', 'never']",
                                              "variants = ['binned']"}});
  REQUIRE(trials.size() == 3);
  for (Record& trial : trials) CHECK(trial["top_vertex"] == trials[0]["top_vertex"]);
}

void no_damping(const std::string& device) {
  for (Record& trial : run_politely({{"pagerank", device, {"kron:8"}, "damping = 0"}})) {
    CHECK(trial["iterations"] + ' ' + trial["top_vertex"] == "1 0");
  }
}
TEST_ON_CPU_AND_GPU("with no damping all ranks stay equal", no_damping);

// A star's rank swings between centre and leaves, and rounding keeps the swing alive.
void out_of_reach(const std::string& device) {
  const Session session;
  const auto star = write_matrix(session, "star", star_of(777));
  const std::string params = "damping = 0.99, tolerance = 1e-15";
  CHECK(session.run(experiment_of({{"pagerank", device, {star}, params}})).status == 1);
  for (const std::string& verdict : session.column("SELECT status || message FROM results")) {
    CHECK_THAT(verdict, contains("errorafter 3783 iterations"));
    CHECK_THAT(verdict, contains("the tolerance 1e-15 is out of reach; raise it"));
  }
}
TEST_ON_CPU_AND_GPU("a tolerance below the rounding ends in an error", out_of_reach);

TEST_CASE("a bad damping or tolerance is refused before anything runs") {
  for (const std::string setting : {"damping = 1", "damping = -0.1", "damping = nan",
                                    "tolerance = 0", "tolerance = 1e-30", "tolerance = inf"}) {
    const Finished finished =
        Session().run(experiment_of({{"pagerank", "cpu", {"grid:2x2"}, setting}}));
    INFO(setting);
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains(setting.substr(0, setting.find(' '))));
  }
}

TEST_CASE("the check of pagerank notices each planted fault") {
  const Session session;
  // The fault at one vertex is far below the tolerance, and so is the rank of the only sink.
  std::mt19937 random(3);
  EdgeList graph = path_of(20000);
  for (int i = 0; i < 40000; ++i) graph.edges.emplace_back(random() % 19999, random() % 19999);
  Record verdicts =
      run_faulty(session, {"pagerank",
                           "cpu",
                           {write_matrix(session, "graph", graph)},
                           "directed = true",
                           "variants = ['right', 'one_*', 'two_*', 'un*', 'starts_low']"});
  CHECK_THAT(verdicts["right"], contains("ok: "));
  CHECK_THAT(verdicts["one_rank_off"], contains("wrong: vertex 2 has the rank"));
  CHECK_THAT(verdicts["unshared"], contains("but the last step gives it"));
  CHECK_THAT(verdicts["one_step_early"], contains("wrong: the last step changed the ranks by"));
  CHECK_THAT(verdicts["two_steps_only"], contains("wrong: the residual is"));
  CHECK_THAT(verdicts["starts_low"], contains("wrong: the ranks add up to 0.999"));
  CHECK_THAT(verdicts["unwritten"], contains("nan, which is not above 0"));
  CHECK_THAT(verdicts["uncounted"], contains("wrong: the run counted 0 iterations"));
}

}  // namespace
}  // namespace ksweep::test
