// The answers of triangles, cliques and maximal_cliques, against figures found some other way.
#include <algorithm>
#include <bit>
#include <cstdint>

#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {
namespace {

struct Census {
  std::vector<std::uint64_t> cliques = std::vector<std::uint64_t>(17, 0);  // by size
  std::uint64_t maximal = 0;
  std::uint64_t largest = 0;
};

Census brute_force(const SmallGraph& graph) {
  Census census;
  for (std::uint32_t set = 1; set < 1U << graph.size(); ++set) {
    std::uint32_t adjacent_to_all = ~0U;  // counting each member as adjacent to itself
    for (unsigned v = 0; v < graph.size(); ++v) {
      if ((set >> v & 1) != 0) adjacent_to_all &= graph[v] | 1U << v;
    }
    if ((adjacent_to_all & set) != set) continue;
    ++census.cliques[std::popcount(set)];
    census.maximal += adjacent_to_all == set;
    census.largest = std::max<std::uint64_t>(census.largest, std::popcount(set));
  }
  return census;
}

void check_against(const std::map<std::string, Census>& known, const std::vector<Record>& trials) {
  for (const Record& trial : trials) {
    INFO(trial.at("label"));
    const Census& census = known.at(trial.at("graph"));
    if (trial.contains("largest")) {
      CHECK(std::stoull(trial.at("count")) == census.maximal);
      CHECK(std::stoull(trial.at("largest")) == census.largest);
    } else {
      const int k = trial.contains("k") ? std::stoi(trial.at("k")) : 3;
      CHECK(std::stoull(trial.at("count")) == census.cliques.at(k));
    }
  }
}

void random_graphs(const std::string& device) {
  const Session session;
  std::map<std::string, Census> known;
  for (const auto& [path, graph] : write_random_graphs(session, 16, 1)) {
    known[path] = brute_force(graph);
  }
  const auto graphs = paths_of(known);
  const std::string shapes = device == "cpu" ? "" : "block = ['32x8', '7x3x2']";
  const std::string sizes = "k = [3, 4, 5, 6, 7, 10], pivot_from = [3, 7]";
  check_against(known, run_verified(session, {{"triangles", device, graphs, "", shapes},
                                              {"cliques", device, graphs, sizes, shapes},
                                              {"maximal_cliques", device, graphs, "", shapes}}));
}
TEST_ON_CPU_AND_GPU("clique counts equal brute force on random graphs", random_graphs);

// Here the plugins' references judge, as the test above has judged them. The graphs are large
// enough for rows of several words, and for subtrees to be handed on.
void every_shape(const std::string& device) {
  const std::string shapes = many_shapes(device);
  const std::string default_only = shapes + "variants = 'default'";
  run_verified(Session(), {{"triangles", device, {"kron:12", "uniform:10", "grid:9x9"}, "", shapes},
                           {"cliques", device, {"kron:8", "uniform:7"}, "k = [4, 5]", shapes},
                           {"cliques", device, {"kron:11"}, "k = [4, 8]", default_only},
                           {"maximal_cliques", device, {"kron:12", "uniform:7"}, "", shapes}});
}
TEST_ON_CPU_AND_GPU("clique counts are right for every shape of launch", every_shape);

// Vertices are adjacent unless they share a part, so a clique takes at most one from each part.
std::pair<Edges, Census> multipartite(const std::vector<unsigned>& part_sizes) {
  Edges edges;
  Census census{.maximal = 1, .largest = part_sizes.size()};
  census.cliques[0] = 1;
  unsigned first = 0;
  for (const unsigned size : part_sizes) {
    for (unsigned v = first; v < first + size; ++v) {
      for (unsigned w = 0; w < first; ++w) edges.emplace_back(v, w);
    }
    first += size;
    census.maximal *= size;
    for (size_t k = census.cliques.size() - 1; k > 0; --k) {
      census.cliques[k] += census.cliques[k - 1] * size;
    }
  }
  return {edges, census};
}

void dense_graphs(const std::string& device) {
  const Session session;
  std::map<std::string, Census> known;
  const auto add = [&](std::vector<unsigned> parts, unsigned more_of_one) {
    parts.insert(parts.end(), more_of_one, 1);
    const auto [edges, census] = multipartite(parts);
    const auto vertex_count = static_cast<unsigned>(census.cliques[1]);
    const auto path = write_graph(session, std::to_string(vertex_count), vertex_count, edges);
    known[path] = census;
    return path;
  };
  const std::string branching = add(std::vector<unsigned>(11, 3), 0);
  const std::string deep = add({2, 3, 2}, 135);
  const std::string lopsided = add({5000, 2}, 3);  // more rows than a search's stack holds
  std::vector<std::string> graphs = {branching, deep, lopsided};
  if (device == "gpu") graphs.push_back(add({2}, 700));  // too large for shared memory
  const std::string only = "variants = 'default'";
  check_against(known, run_verified(session, {{"triangles", device, graphs},
                                              {"cliques", device, graphs, "k = [4, 7]", only},
                                              {"cliques", device, {deep}, "k = [5, 12]", only},
                                              {"maximal_cliques", device, graphs}}));
}
TEST_ON_CPU_AND_GPU("clique counts of dense graphs equal their formulas", dense_graphs);

void overflow(const std::string& device) {
  const Session session;
  const auto graph =
      write_graph(session, "complete", 67, multipartite(std::vector<unsigned>(67, 1)).first);
  // 67 choose 29 is just below 2^63, and 67 choose 30 is between that and 2^64.
  const Finished finished = session.run(
      experiment_of({{"cliques", device, {graph}, "k = [29, 30]", "variants = 'default'"}}));
  CHECK(finished.status == 1);
  CHECK(session.value("SELECT json_extract(outputs, '$.count') FROM results WHERE status = 'ok'") ==
        "7886597962249166160");
  CHECK_THAT(session.value("SELECT message FROM results WHERE status = 'error'"),
             contains("more than 9223372036854775807 cliques of 30 vertices"));
}
TEST_ON_CPU_AND_GPU("a clique count that overflows is an error", overflow);

void samples(const std::string& device) {
  const auto with_triangles = sample_graphs("triangles");
  SKIP_UNLESS(!with_triangles.empty(), "KSWEEP_TEST_GRAPHS is not set");
  const auto with_cliques = paths_of(sample_graphs("cliques5"));
  const auto with_maximal = paths_of(sample_graphs("maximal_cliques"));
  for (const Record& trial :
       run_verified(Session(), {{"triangles", device, paths_of(with_triangles)},
                                {"cliques", device, with_cliques, "k = [4, 5]"},
                                {"maximal_cliques", device, with_maximal}})) {
    INFO(trial.at("label"));
    const Record& row = with_triangles.at(trial.at("graph"));
    if (trial.contains("largest")) {
      CHECK(trial.at("count") == row.at("maximal_cliques"));
      CHECK(trial.at("largest") == row.at("max_clique"));
    } else {
      CHECK(trial.at("count") ==
            row.at(trial.contains("k") ? "cliques" + trial.at("k") : "triangles"));
    }
  }
}
TEST_ON_CPU_AND_GPU("clique counts equal the sample graphs' figures", samples);

void wheel(const std::string& device) {
  constexpr unsigned spokes = 70000;
  Edges edges;
  for (unsigned v = 0; v < spokes; ++v) {
    edges.emplace_back(v, spokes);
    edges.emplace_back(v, (v + 1) % spokes);
  }
  const Session session;
  const auto graph = write_graph(session, "wheel", spokes + 1, edges);
  Census census{.maximal = spokes, .largest = 3};
  census.cliques[3] = spokes;
  check_against(
      {{graph, census}},
      run_verified(session, {{"triangles", device, {graph}},
                             {"cliques", device, {graph}, "k = [3, 4], pivot_from = [3, 7]"},
                             {"maximal_cliques", device, {graph}}}));
}
TEST_ON_CPU_AND_GPU("clique counts allow a degree above 16 bits", wheel);

TEST_CASE("triangles are counted across slabs on the GPU", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  // 68,000 vertices fill two slabs, and one clique lies in both. kron:18 is a slab and a rest.
  // Both have enough edges for their lightest vertices to go in pairs.
  Edges edges;
  for (unsigned v = 0; v < 1700 * 40; ++v) {
    for (unsigned w = v - v % 40; w < v; ++w) edges.emplace_back(v, w);
  }
  const Session session;
  const auto cliques = write_graph(session, "cliques", 1700 * 40, edges);
  for (const Record& trial : run_verified(session, {{"triangles", "gpu", {cliques, "kron:18"}}})) {
    if (trial.at("graph") == cliques) CHECK(std::stoi(trial.at("count")) == 1700 * 9880);
  }
}

// Over a million edges, between vertices whose numbers are at most `width` apart.
std::string write_band(const Scratch& folder, unsigned width) {
  const unsigned count = 1100000 / width;
  Edges edges;
  for (unsigned v = 0; v < count; ++v) {
    for (unsigned w = v - std::min(v, width); w < v; ++w) edges.emplace_back(v, w);
  }
  return write_graph(folder, "band" + std::to_string(width), count, edges);
}

TEST_CASE("clique counts are right on the GPU when little is prepared", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const Session session;
  const auto dense = write_graph(session, "dense", 60, multipartite({20, 9, 9, 9, 9, 4}).first);
  // The bands are not oriented: one has tiny lists, and the other rows of one word.
  const std::vector<std::string> graphs = {
      "uniform:2", dense, "kron:8", "kron:14", write_band(session, 5), write_band(session, 14)};
  const std::string shapes = many_shapes("gpu") + "variants = 'default'";
  const Finished finished =
      session.run(experiment_of({{"triangles", "gpu", graphs, "", shapes},
                                 {"cliques", "gpu", graphs, "k = [3, 4, 5, 6]", shapes}}),
                  {"--reuse", "1"});
  INFO(finished.out << finished.err);
  CHECK(finished.status == 0);
  CHECK(session.value("SELECT group_concat(DISTINCT status) FROM results") == "ok");
}

TEST_CASE("cliques are counted in rows of more than four words on the GPU", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const Session session;
  const auto [edges, census] = multipartite({70, 60, 60, 60, 50, 3, 2});
  const auto graph = write_graph(session, "parts", 305, edges);
  for (const unsigned k : {5U, 6U}) {
    const std::string count = std::to_string(census.cliques[k]);
    const std::string settings =
        "block = ['8x32', '33']\nvariants = 'default'\nexpect = { count = " + count + " }";
    for (const Record& trial : run_verified(
             session, {{"cliques", "gpu", {graph}, "k = " + std::to_string(k), settings}})) {
      CHECK(trial.at("count") == count);
    }
  }
}

}  // namespace
}  // namespace ksweep::test
