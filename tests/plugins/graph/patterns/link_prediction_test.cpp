// The answers of `link_prediction`, against scoring every pair.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {
namespace {

constexpr const char* all_measures =
    "measure = ['jaccard', 'overlap', 'adamic_adar', 'resource_allocation', 'common_neighbors', "
    "'total_neighbors', 'preferential_attachment']";

double score(const SmallGraph& graph, const std::string& measure, unsigned a, unsigned b) {
  const double common = std::popcount(graph[a] & graph[b]);
  const double either = std::popcount(graph[a] | graph[b]);
  const double degree_a = std::popcount(graph[a]);
  const double degree_b = std::popcount(graph[b]);
  if (measure == "total_neighbors") return either;
  if (measure == "preferential_attachment") return degree_a * degree_b;
  if (measure == "common_neighbors" || common == 0) return common;
  if (measure == "jaccard") return common / either;
  if (measure == "overlap") return common / std::min(degree_a, degree_b);
  double sum = 0;
  for (unsigned v = 0; v < graph.size(); ++v) {
    const double degree = std::popcount(graph[v]);
    if (((graph[a] & graph[b]) >> v & 1) != 0)
      sum += 1 / (measure == "adamic_adar" ? std::log(degree) : degree);
  }
  return sum;
}

struct Scored {
  double score;
  std::string pair;
};

// Scores that differ only by rounding are tied.
std::vector<Scored> brute_force(const SmallGraph& graph, const std::string& measure, size_t top) {
  std::vector<Scored> pairs;
  for (unsigned a = 0; a < graph.size(); ++a) {
    for (unsigned b = a + 1; b < graph.size(); ++b) {
      if ((graph[a] >> b & 1) == 0)
        pairs.push_back({score(graph, measure, a, b), fmt::format("{},{}", a + 1, b + 1)});
    }
  }
  std::ranges::stable_sort(
      pairs, [](const Scored& x, const Scored& y) { return x.score > y.score + 1e-11; });
  pairs.resize(std::min(top, pairs.size()));
  return pairs;
}

void sum_as_brute_force(const std::string& device) {
  const Session session;
  const auto graphs = write_random_graphs(session, 8, 4);
  const std::string params = std::string(all_measures) + ", top = [1, 9, 200]";
  for (const Record& trial :
       run_verified(session, {{"link_prediction", device, paths_of(graphs), params}})) {
    INFO(trial.at("label"));
    double sum = 0;
    for (const Scored& pair : brute_force(graphs.at(trial.at("graph")), trial.at("measure"),
                                          std::stoul(trial.at("top")))) {
      sum += pair.score;
    }
    CHECK(std::abs(std::stod(trial.at("score_sum")) - sum) < 1e-9);
  }
}
TEST_ON_CPU_AND_GPU("link_prediction's sums equal those of scoring every pair", sum_as_brute_force);

void save_in_order(const std::string& device) {
  const Session session;
  const auto graphs = write_random_graphs(session, 9, 5);
  const auto& [path, graph] = *std::next(graphs.begin(), 2);
  const std::string params = std::string(all_measures) + ", top = 1000";
  session.run(experiment_of({{"link_prediction", device, {path}, params}}), {"--save", "saved"});
  int tables = 0;
  for (const auto& entry : std::filesystem::directory_iterator(session.path("saved"))) {
    if (entry.path().extension() != ".csv") continue;
    ++tables;
    std::istringstream lines(read_file(entry.path()));
    std::string line;
    std::getline(lines, line);
    INFO(line);
    for (const Scored& pair : brute_force(graph, line.substr(line.rfind(',') + 1), 1000)) {
      std::getline(lines, line);
      REQUIRE(line.substr(0, line.rfind(',')) == pair.pair);
    }
  }
  CHECK(tables == 7);
}
TEST_ON_CPU_AND_GPU("saved links come by score and then by vertex, as do those that score nothing",
                    save_in_order);

// Here the reference judges. The hubs' lists are long enough to be set aside.
void prune_nothing(const std::string& device) {
  const std::string params = std::string(all_measures) + ", top = [10, 3000]";
  run_verified(Session(),
               {{"link_prediction", device, {"kron:10", "grid:40x40"}, params, many_shapes(device)},
                {"link_prediction", device, {"kron:9"}, "top = 40000"}});
}
TEST_ON_CPU_AND_GPU("link_prediction prunes nothing that belongs to the top", prune_nothing);

// The leaves' million pairs tie in large groups, and overflow the pool of candidates.
void break_ties_at_hubs(const std::string& device) {
  const Session session;
  constexpr unsigned leaves = 1500;
  Edges edges;
  for (unsigned leaf = 0; leaf < leaves; ++leaf) {
    edges.emplace_back(leaf, leaves);
    if (leaf % 3 == 0) edges.emplace_back(leaf, leaves + 1);
    if (leaf % 50 == 0) edges.emplace_back(leaf, leaf + 7);
  }
  const std::string hubs = write_graph(session, "hubs", leaves + 5, edges);
  const std::string params = std::string(all_measures) + ", top = [5, 140000]";
  run_verified(session, {{"link_prediction", device, {hubs}, params}});
}
TEST_ON_CPU_AND_GPU("link_prediction breaks the ties among a hub's leaves", break_ties_at_hubs);

// More than a block's shared memory holds.
void handle_many_partners(const std::string& device) {
  const Session session;
  constexpr unsigned leaves = 70000;
  Edges edges;
  for (unsigned leaf = 1; leaf <= leaves; ++leaf) edges.emplace_back(0, leaf);
  const std::string star = write_graph(session, "star", leaves + 1, edges);
  const std::string params = "measure = ['jaccard', 'adamic_adar'], top = 100000";
  run_verified(session, {{"link_prediction", device, {star}, params}});
}
TEST_ON_CPU_AND_GPU("link_prediction is right for a vertex with many partners",
                    handle_many_partners);

void hold_out_a_share(const std::string& device) {
  const Session session;
  Edges cliques;
  for (unsigned v = 0; v < 40; ++v) {
    for (unsigned w = v / 20 * 20; w < v; ++w) cliques.emplace_back(v, w);
  }
  const std::string graph = write_graph(session, "cliques", 40, cliques);
  // Only the 38 edges that were removed have common neighbours.
  const auto outputs = [&](const std::string& more) {
    const Record trial =
        run_verified(session, {{"link_prediction", device, {graph}, "hold_out = 0.1" + more}})
            .at(0);
    return trial.at("precision") + " " + trial.at("recall");
  };
  CHECK(outputs("") == "1.0 1.0");
  CHECK(outputs(", top = 19") == "1.0 0.5");
  CHECK(outputs(", top = 76") == "0.5 1.0");

  const Finished refused =
      session.run(experiment_of({{"link_prediction", device, {graph}, "hold_out = 1"}}));
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, contains("leaves no edge"));
}
TEST_ON_CPU_AND_GPU("hold_out removes its share of the edges, and scores the guesses",
                    hold_out_a_share);

TEST_CASE("the check of link_prediction notices a tie that is broken the other way") {
  const Session session;
  const auto graph = write_graph(session, "claw", 4, {{0, 1}, {0, 2}, {0, 3}});
  session.run(
      experiment_of(
          {{"link_prediction", "cpu", {graph}, "top = 1", "variants = ['right', 'other_tie']"}}),
      {"--plugin-dir", build_directory() / "tests/faulty-pattern-plugins"});
  CHECK(session.value("SELECT status FROM results WHERE variant = 'right'") == "ok");
  CHECK(session.value("SELECT message FROM results WHERE status = 'wrong'") ==
        "link 1 is 2 and 4 with the score 1 instead of 2 and 3 with the score 1");
}

}  // namespace
}  // namespace ksweep::test
