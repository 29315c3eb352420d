// The answers of `subgraphs`, against brute force and figures found some other way.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <sstream>

#include "plugins/graph/patterns/saved.hpp"
#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {
namespace {

// The one-to-one maps of the pattern's vertices from `next` on.
std::uint64_t count_maps(const SmallGraph& graph, const SmallGraph& pattern, bool is_induced,
                         unsigned* images, unsigned next = 0) {
  if (next == pattern.size()) return 1;
  std::uint32_t allowed = (1U << graph.size()) - 1;
  for (unsigned p = 0; p < next; ++p) {
    allowed &= ~(1U << images[p]);
    if ((pattern[next] >> p & 1) != 0) {
      allowed &= graph[images[p]];
    } else if (is_induced) {
      allowed &= ~graph[images[p]];
    }
  }
  std::uint64_t count = 0;
  for (images[next] = 0; images[next] < graph.size(); ++images[next]) {
    if ((allowed >> images[next] & 1) != 0) {
      count += count_maps(graph, pattern, is_induced, images, next + 1);
    }
  }
  return count;
}

std::uint64_t brute_force(const SmallGraph& graph, const SmallGraph& pattern, bool is_induced) {
  unsigned images[7];
  return count_maps(graph, pattern, is_induced, images) /
         count_maps(pattern, pattern, true, images);
}

void join(SmallGraph& graph, unsigned a, unsigned b) {
  graph[a] |= 1U << b;
  graph[b] |= 1U << a;
}

// A random tree, and each other edge by chance.
SmallGraph random_connected(unsigned size, unsigned percent, std::mt19937& random) {
  SmallGraph graph(size, 0);
  for (unsigned v = 1; v < size; ++v) {
    join(graph, v, random() % v);
    for (unsigned w = 0; w < v; ++w) {
      if (random() % 100 < percent) join(graph, v, w);
    }
  }
  return graph;
}

Edges edges_of(const SmallGraph& graph) {
  Edges edges;
  for (unsigned v = 0; v < graph.size(); ++v) {
    for (unsigned w = 0; w < v; ++w) {
      if ((graph[v] >> w & 1) != 0) edges.emplace_back(w, v);
    }
  }
  return edges;
}

// By their edges as text.
using Patterns = std::map<std::string, SmallGraph>;

void add(Patterns& patterns, const SmallGraph& pattern) {
  std::string text;
  for (const auto& [a, b] : edges_of(pattern)) text += fmt::format("{}-{} ", a, b);
  patterns[text] = pattern;
}

std::string pattern_list(const std::vector<std::string>& patterns) {
  std::string list = "pattern = [";
  for (const std::string& pattern : patterns) list += "'" + pattern + "', ";
  return list + "]";
}

std::vector<Record> run_both_ways(const Session& session, const std::string& device,
                                  const std::vector<std::string>& graphs,
                                  const std::vector<std::string>& patterns,
                                  const std::string& more = "") {
  const std::string params = pattern_list(patterns) + ", induced = [false, true]" + more;
  return run_verified(
      session, {{"subgraphs", device, graphs, params, device == "cpu" ? "threads = 2" : ""}});
}

void check_by_brute_force(const std::string& device, const Patterns& patterns,
                          const std::vector<SmallGraph>& small_graphs) {
  const Session session;
  std::map<std::string, SmallGraph> graphs;
  for (const SmallGraph& graph : small_graphs) {
    graphs[write_graph(session, std::to_string(graphs.size()), graph.size(), edges_of(graph))] =
        graph;
  }
  for (const Record& trial : run_both_ways(session, device, paths_of(graphs), paths_of(patterns),
                                           ", formulas = [true, false]")) {
    INFO(trial.at("label"));
    CHECK(std::stoull(trial.at("count")) == brute_force(graphs.at(trial.at("graph")),
                                                        patterns.at(trial.at("pattern")),
                                                        trial.at("induced") == "1"));
  }
}

void small_patterns(const std::string& device) {
  std::mt19937 random(1);
  Patterns patterns;
  while (patterns.size() < 1 + 2 + 6 + 21) {
    const unsigned size = 2 + random() % 4;
    const SmallGraph pattern = random_connected(size, random() % 100, random);
    const auto is_same = [&](const auto& known) {
      return known.second.size() == size && brute_force(known.second, pattern, true) != 0;
    };
    if (std::ranges::none_of(patterns, is_same)) add(patterns, pattern);
  }
  check_by_brute_force(device, patterns,
                       {random_connected(16, 20, random), random_connected(14, 60, random)});
}
TEST_ON_CPU_AND_GPU("subgraphs equals brute force for every pattern of up to five vertices",
                    small_patterns);

void large_patterns(const std::string& device) {
  std::mt19937 random(2);
  Patterns patterns;
  for (unsigned i = 0; i < 30; ++i) add(patterns, random_connected(6 + i % 2, i * i / 9, random));
  check_by_brute_force(device, patterns,
                       {random_connected(13, 25, random), random_connected(10, 75, random)});
}
TEST_ON_CPU_AND_GPU("subgraphs equals brute force for random patterns of six and seven vertices",
                    large_patterns);

// A random graph, with the edges that make a random permutation one of its symmetries.
SmallGraph random_symmetric(unsigned size, std::mt19937& random) {
  SmallGraph pattern = random_connected(size, 0, random);
  std::vector<unsigned> image(size);
  for (unsigned v = 0; v < size; ++v) std::swap(image[v] = v, image[random() % (v + 1)]);
  for (SmallGraph before; before != pattern;) {
    before = pattern;
    for (const auto& [a, b] : edges_of(before)) join(pattern, image[a], image[b]);
  }
  return pattern;
}

// Symmetries bound the counted levels, and give the reference its root.
void symmetric_patterns(const std::string& device) {
  std::mt19937 random(4);
  Patterns patterns;
  while (patterns.size() < 24) add(patterns, random_symmetric(6 + patterns.size() % 2, random));
  add(patterns, {56, 56, 56, 7, 7, 7});     // k33
  add(patterns, {14, 21, 35, 49, 42, 28});  // prism
  add(patterns, {60, 60, 51, 51, 15, 15});  // octahedron
  check_by_brute_force(device, patterns,
                       {random_connected(14, 35, random), random_connected(10, 80, random)});
}
TEST_ON_CPU_AND_GPU("subgraphs equals brute force for symmetric patterns", symmetric_patterns);

void fringes(const std::string& device) {
  Patterns patterns;
  for (const unsigned size : {6, 7}) {
    for (unsigned tips_end = 2; tips_end <= size; ++tips_end) {
      for (unsigned tails_end = tips_end; 2 * tails_end <= size + tips_end; ++tails_end) {
        SmallGraph pattern(size, 0);
        for (unsigned v = 1; v < tails_end; ++v) join(pattern, 0, v);
        for (unsigned v = 2; v < size; ++v) {
          if (v < tips_end || v >= tails_end) join(pattern, 1, v);
        }
        add(patterns, pattern);
      }
    }
  }
  REQUIRE(patterns.size() == 9 + 12);
  std::mt19937 random(5);
  check_by_brute_force(device, patterns, {random_connected(13, 40, random)});
}
TEST_ON_CPU_AND_GPU("subgraphs equals brute force for all tips and tails on one edge", fringes);

void hubs_and_none(const std::string& device) {
  const Session session;
  const std::string edgeless = write_graph(session, "edgeless", 3, {});
  run_both_ways(session, device, {"kron:7", "grid:9x9", edgeless},
                {"path4", "cycle4", "banner", "cycle5", "k23", "kite", "diamond_wedge"},
                ", formulas = [true, false]");
  run_both_ways(
      session, device, {"kron:5", "grid:9x9", edgeless},
      {"cycle6", "cycle7", "path7", "star7", "prism", "k33", "octahedron", "wheel7", "clique7"});
}
TEST_ON_CPU_AND_GPU("subgraphs agrees with its reference on graphs with hubs, and with none",
                    hubs_and_none);

// A high `reuse` repays a probe of every plan, even on so small a graph.
TEST_CASE("subgraphs is right by the plans that a probe chooses on the CPU") {
  std::mt19937 random(3);
  Patterns patterns;
  for (unsigned i = 0; i < 16; ++i) add(patterns, random_connected(6 + i % 2, 20 + 3 * i, random));
  while (patterns.size() < 32) add(patterns, random_symmetric(6 + patterns.size() % 2, random));
  const std::string params =
      pattern_list(paths_of(patterns)) + ", induced = [false, true], formulas = false";
  const Session session;
  const std::string experiment =
      experiment_of({{"subgraphs", "cpu", {"kron:5"}, params, "threads = 2"}});
  REQUIRE(session.run(experiment, {"--reuse", "1000000"}).status == 0);
  CHECK(session.number("SELECT sum(status = 'ok') FROM results") == 2 * std::ssize(patterns));
}

// Between them, these patterns take every pass.
TEST_CASE("subgraphs is right for every shape of launch", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const std::string params =
      pattern_list({"house", "gem", "wheel5", "k23", "prism", "0-1 1-2 2-3 3-0 0-4 1-4 4-5"});
  run_verified(Session(), {{"subgraphs", "gpu", {"kron:6"}, params, many_shapes("gpu")},
                           {"subgraphs",
                            "gpu",
                            {"kron:6"},
                            "pattern = 'hatted_clique', induced = true",
                            many_shapes("gpu")},
                           {"subgraphs", "gpu", {"kron:6"}, params, "grid = [1, '3x2x2']"}});
}

TEST_CASE("subgraphs is right where wedges and walks outgrow the GPU's tables", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const std::string params =
      pattern_list({"cycle4", "banner", "house", "k23", "cycle5", "0-1 1-2 2-3 3-0 0-4 2-5"});
  run_verified(Session(), {{"subgraphs", "gpu", {"kron:12", "uniform:14"}, params, "block = 32"}});
}

TEST_CASE("each of subgraphs' names is a pattern of its own, as are edges and files") {
  const Session session;
  // Every pattern of up to five vertices has another count in this graph.
  std::vector<std::string> patterns;
  std::istringstream names(
      "path2 wedge triangle claw path4 tailed_triangle cycle4 diamond clique4 star5 fork path5 "
      "cricket bull tadpole banner cycle5 bowtie dart kite house k23 book tailed_clique gem "
      "diamond_wedge hatted_clique wheel5 almost_clique clique5");
  for (std::string name; names >> name;) patterns.push_back(name);
  const std::string file = session.write("house.txt", "a b\nb c\nc d\nd a\na roof\nb roof\n");
  patterns.insert(patterns.end(), {file, "x-y, y-z, z-w, w-x, top-z, top-w"});
  run_verified(session, {{"subgraphs", "cpu", {"kron:6"}, pattern_list(patterns)}});
  CHECK(session.number("SELECT count(DISTINCT outputs) FROM results") == 30);
  CHECK(session.number("SELECT count(*) FROM results WHERE outputs = (SELECT outputs FROM results "
                       "WHERE json_extract(params, '$.pattern') = 'house')") == 3);
}

void wide_terms(const std::string& device) {
  const Session session;
  Edges edges;
  for (unsigned v = 2; v < 1702; ++v) edges.insert(edges.end(), {{0, v}, {1, v}});
  const std::string graph = write_graph(session, "two-hubs", 1702, edges);
  // Either hub, the vertex between the hubs, the other hub's leaf, and three more leaves.
  const std::string expect =
      fmt::format("expect = {{ count = {} }}", 2ULL * 1700 * 1699 * (1698ULL * 1697 * 1696 / 6));
  run_verified(session,
               {{"subgraphs", device, {graph}, "pattern = '0-1 0-2 0-3 0-4 4-5 5-6'", expect}});
  CHECK(session.value("SELECT json_extract(notes, '$.method') FROM results") == "formula");
}
TEST_ON_CPU_AND_GPU("subgraphs is exact where a formula's terms pass 64 bits", wide_terms);

// Such hubs make the GPU keep walks in 128 bits, first in a hash table and then in an array.
void wide_walks(const std::string& device) {
  constexpr std::uint64_t n = 8200;
  const Session session;
  Edges edges;
  for (unsigned v = 3; v < n + 3; ++v) edges.insert(edges.end(), {{0, v}, {1, v}, {2, v}});
  const std::string graph = write_graph(session, "three-hubs", n + 3, edges);
  const auto expecting = [](std::uint64_t count) {
    return fmt::format("expect = {{ count = {} }}", count);
  };
  // A hub, the opposite hub, two vertices between them, and two more of the first hub's.
  const std::uint64_t tailed = 6 * (n * (n - 1) / 2) * ((n - 2) * (n - 3) / 2);
  run_verified(
      session,
      {{"subgraphs", device, {graph}, "pattern = 'cycle6'", expecting(n * (n - 1) * (n - 2))},
       {"subgraphs", device, {graph}, "pattern = '0-1 1-2 2-3 3-0 0-4 0-5'", expecting(tailed)}});
  CHECK(session.column("SELECT json_extract(notes, '$.method') FROM results") ==
        std::vector<std::string>{"formula", "formula"});
}
TEST_ON_CPU_AND_GPU("subgraphs is exact for cycles through very large hubs", wide_walks);

void overflowing_count(const std::string& device) {
  const Session session;
  Edges spokes;
  for (unsigned v = 1; v <= 4337; ++v) spokes.emplace_back(0, v);
  const std::string fits = write_graph(session, "fits", 4338, spokes);
  const auto trials = run_verified(session, {{"subgraphs", device, {fits}, "pattern = 'star7'"}});
  CHECK(trials.at(0).at("count") == "9210884681005865704");  // 4337 choose 6

  for (unsigned v = 4338; v <= 130000; ++v) spokes.emplace_back(0, v);
  const std::string large = write_graph(session, "large", 130001, spokes);
  const std::string params = "pattern = ['star5', 'star7'], formulas = [true, false]";
  CHECK(session.run(experiment_of({{"subgraphs", device, {large}, params}})).status == 1);
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'error' AND message LIKE "
                       "'%more than 9223372036854775807 copies%'") == 4);
}
TEST_ON_CPU_AND_GPU("a count of subgraphs past 2^63 is an error that says so", overflowing_count);

TEST_CASE("a pattern that cannot be matched is refused before anything runs") {
  const Session session;
  session.write("long.txt", "0 1\n1 2\n2 3\n3 4\n4 5\n5 6\n6 7\n");
  const std::map<std::string, std::string> faults = {
      {"cycle8", "more than 7 vertices"},
      {"0-1 1-2 2-3 3-4 4-5 5-6 6-7", "more than 7 vertices"},
      {"long.txt", "more than 7 vertices"},
      {"0-1 2-3", "no path joins 0 and 2"},
      {"0-1 1-1", "is a loop"},
      {"0-1 2", "'2' in the pattern is no edge"},
      {"cycle2", "at least 3 vertices"},
      {"mansion", "house"},
      {"absent.txt", "there is no file"}};
  for (const auto& [pattern, message] : faults) {
    const Finished finished = session.ksweep(
        {"run", "--kernel", "subgraphs", "--set", "graph=grid:2x2", "--set", "pattern=" + pattern});
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, contains(message));
  }
}

void finding(const std::string& device) {
  const Session session;
  const std::string params =
      pattern_list({"cycle4", "house", "cycle6"}) + ", induced = [false, true], find = [1, 50]";
  // A grid has a 4-cycle in each cell, a 6-cycle round two cells, and no triangle.
  const std::map<std::string, int> in_grid = {{"cycle40", 16}, {"cycle41", 16}, {"house0", 0},
                                              {"house1", 0},   {"cycle60", 24}, {"cycle61", 0}};
  for (const Record& trial : run_verified(
           session, {{"subgraphs", device, {"kron:7", "grid:5x5"}, params, many_shapes(device)}})) {
    INFO(trial.at("label"));
    const int all =
        trial.at("graph") == "kron:7" ? 50 : in_grid.at(trial.at("pattern") + trial.at("induced"));
    CHECK(std::stoi(trial.at("found")) == std::min(all, std::stoi(trial.at("find"))));
    CHECK(trial.at("match").empty() == (all == 0));
  }
  // Any number of threads finds the same ones.
  if (device == "cpu")
    CHECK(session.number("SELECT count(DISTINCT params || outputs) FROM results") == 24);
}
TEST_ON_CPU_AND_GPU("subgraphs finds as many matches as are wanted", finding);

void finding_among_many(const std::string& device) {
  const std::string params = "pattern = ['cycle7', 'clique7'], induced = true, find = 1";
  for (const Record& trial :
       run_verified(Session(), {{"subgraphs", device, {"kron:14"}, params}})) {
    CHECK(trial.at("found") == "1");
  }
}
TEST_ON_CPU_AND_GPU("subgraphs finds a match where there are too many to count",
                    finding_among_many);

TEST_CASE("a sweep of patterns says once what was dropped from its graph") {
  const Session session;
  session.write("graph.txt", "a b\nb c\nc c\n");
  const std::string err = session
                              .ksweep({"run", "--kernel", "subgraphs", "--device", "cpu", "--set",
                                       "graph=graph.txt", "--set", "pattern=wedge,claw,cycle4"})
                              .err;
  REQUIRE_THAT(err, contains("dropped 1 self loop"));
  CHECK(err.find("dropped") == err.rfind("dropped"));
}

TEST_CASE("saved matches have the pattern's labels and the graph's names") {
  for (const char* goal : {"induced=true", "find=9"}) {
    const Session session;
    session.write("graph.txt", "ant bee\nbee cat\ncat ant\ncat dog\n");
    session.ksweep({"run", "--kernel", "subgraphs", "--set", "graph=graph.txt", "--set", goal,
                    "--set", "pattern=tail-hub hub-x x-y y-hub", "--samples", "1", "--save",
                    "saved"});
    CHECK(saved_file(session, ".matches.csv") == "hub,tail,x,y\ncat,dog,ant,bee\n");
  }
}

TEST_CASE("the check of subgraphs notices a wrong count or match") {
  const Session session;
  const auto graph = write_graph(session, "paw", 4, {{0, 1}, {1, 2}, {2, 0}, {2, 3}});
  const std::string params = "pattern = 'wedge', induced = true";
  const std::string faulty = "variants = ['mirrored', 'no_edge', 'extra_edge', 'folded']";
  const std::string counting = "variants = ['right', 'too_few']";
  session.run(experiment_of({{"subgraphs", "cpu", {graph}, params, counting},
                             {"subgraphs", "cpu", {graph}, params + ", find = 2", counting},
                             {"subgraphs", "cpu", {graph}, params + ", find = 2", faulty}}),
              {"--plugin-dir", build_directory() / "tests/faulty-pattern-plugins"});
  CHECK(session.number("SELECT count(*) FROM results WHERE status = 'ok'") == 2);
  CHECK(session.column("SELECT substr(message, 1, instr(message || ',', ',') - 1) FROM results "
                       "WHERE status = 'wrong' ORDER BY 1") ==
        std::vector<std::string>{"a match holds 4 twice", "a match lacks the edge between 2 and 4",
                                 "an induced match has the extra edge between 1 and 3",
                                 "count is 1 instead of 2", "found is 1 instead of 2 or more",
                                 "two matches are the same subgraph"});
}

}  // namespace
}  // namespace ksweep::test
