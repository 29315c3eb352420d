// The answers of `clique_stars`, against brute force and figures found some other way.
#include <bit>
#include <cstdint>

#include "plugins/graph/patterns/saved.hpp"
#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {
namespace {

// The cliques of k vertices, and the sum of their common neighbours.
std::pair<unsigned, unsigned> brute_force(const SmallGraph& graph, int k) {
  std::pair<unsigned, unsigned> totals;
  for (std::uint32_t set = 1; set < 1U << graph.size(); ++set) {
    if (std::popcount(set) != k) continue;
    std::uint32_t next_to_all = ~0U;  // counting each member as next to itself
    for (unsigned v = 0; v < graph.size(); ++v) {
      if ((set >> v & 1) != 0) next_to_all &= graph[v] | 1U << v;
    }
    if ((next_to_all & set) != set) continue;
    ++totals.first;
    totals.second += std::popcount(next_to_all & ~set);
  }
  return totals;
}

void equal_brute_force(const std::string& device) {
  const Session session;
  const auto graphs = write_random_graphs(session, 12, 3);
  for (const Record& trial :
       run_verified(session, {{"clique_stars", device, paths_of(graphs), "k = [2, 3, 4, 7]"}})) {
    INFO(trial.at("label"));
    const auto [count, members] =
        brute_force(graphs.at(trial.at("graph")), std::stoi(trial.at("k")));
    CHECK(std::stoul(trial.at("count")) == count);
    CHECK(std::stoul(trial.at("star_vertices")) == members);
  }
}
TEST_ON_CPU_AND_GPU("clique_stars equals brute force on random graphs", equal_brute_force);

void handle_long_rows(const std::string& device) {
  const Session session;
  Edges edges;
  for (unsigned v = 0; v < 135; ++v) {
    for (unsigned w = 0; w < v; ++w) {
      if ((v * v + w * v + w) % 23 != 0) edges.emplace_back(v, w);
    }
  }
  const std::string dense = write_graph(session, "dense", 135, edges);
  run_verified(session,
               {{"clique_stars", device, {"kron:9", "grid:5x5"}, "k = [2, 4]", many_shapes(device)},
                {"clique_stars", device, {dense}, "k = 3"},
                {"clique_stars", device, {"kron:7"}, "k = [5, 9, 32]", many_shapes(device)}});
}
TEST_ON_CPU_AND_GPU("clique_stars is right for rows of several words", handle_long_rows);

void agree_with_samples(const std::string& device) {
  auto graphs = sample_graphs("cliques4");
  SKIP_UNLESS(!graphs.empty(), "KSWEEP_TEST_GRAPHS is not set");
  std::erase_if(graphs,
                [](const auto& graph) { return std::stod(graph.second.at("cliques4")) > 1e6; });
  for (const Record& trial :
       run_verified(Session(), {{"clique_stars", device, paths_of(graphs)}})) {
    INFO(trial.at("label"));
    const Record& known = graphs.at(trial.at("graph"));
    CHECK(trial.at("count") == known.at("triangles"));
    CHECK(std::stoull(trial.at("star_vertices")) == 4 * std::stoull(known.at("cliques4")));
  }
}
TEST_ON_CPU_AND_GPU("clique_stars agrees with the sample graphs' cliques", agree_with_samples);

TEST_CASE("right counts with the wrong members fail the check of clique_stars") {
  const Session session;
  const auto graph = write_graph(session, "triangle", 3, {{0, 1}, {1, 2}, {2, 0}});
  session.run(
      experiment_of(
          {{"clique_stars", "cpu", {graph}, "k = 2", "variants = ['right', 'other_members']"}}),
      {"--plugin-dir", build_directory() / "tests/faulty-pattern-plugins"});
  CHECK(session.value("SELECT status FROM results WHERE variant = 'right'") == "ok");
  CHECK_THAT(session.value("SELECT message FROM results WHERE status = 'wrong'"),
             contains("digest is"));
}

TEST_CASE("a saved star has its clique and its members") {
  const Session session;
  session.write("graph.txt", "ant bee\nbee cat\ncat ant\n");
  const Finished finished =
      session.ksweep({"run", "--kernel", "clique_stars", "--set", "graph=graph.txt", "--set", "k=2",
                      "--samples", "1", "--save", "saved", "--save-limit", "1"});
  CHECK_THAT(finished.err, contains("listed 1 of the 3 stars"));
  CHECK(saved_file(session, ".stars.csv") ==
        "vertex,role,star\nant,clique,0\nbee,clique,0\ncat,neighbor,0\n");
}

}  // namespace
}  // namespace ksweep::test
