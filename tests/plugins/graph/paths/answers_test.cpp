// The answers of bfs and sssp, against Bellman and Ford's method on the arcs as they were written.
// An `ok` trial has also had every element of its result checked by its plugin.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <tuple>
#include <utility>

#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {
namespace {

struct Arc {
  unsigned from, to;
  double weight = 1;
};

struct Network {
  unsigned vertex_count = 0;
  std::vector<Arc> arcs;  // with loops and repeats

  // DIMACS names the vertices from 1.
  std::string write(const Scratch& folder, const std::string& name) const {
    std::string text = fmt::format("p sp {} {}\n", vertex_count, arcs.size());
    for (const Arc& arc : arcs) {
      text += fmt::format("a {} {} {}\n", arc.from + 1, arc.to + 1, arc.weight);
    }
    return folder.write(name + ".gr", text);
  }

  // Those of the vertices that are reached, in their order.
  std::vector<double> distances(unsigned source, bool directed, bool weighted) const {
    std::vector<double> found(vertex_count, INFINITY);
    found[source] = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      for (const auto& [from, to, weight] : arcs) {
        const auto relax = [&, length = weighted ? weight : 1](unsigned v, unsigned w) {
          if (found[v] + length >= found[w]) return;
          found[w] = found[v] + length;
          changed = true;
        };
        relax(from, to);
        if (!directed) relax(to, from);
      }
    }
    std::erase(found, INFINITY);
    return found;
  }
};

// These kernels meet at many barriers, where spinning threads would crawl on a busy machine.
std::vector<Record> run_both(const std::string& device, const std::vector<std::string>& graphs,
                             const std::string& params = "", const std::string& settings = "",
                             const std::string& deltas = "0") {
  Session session;
  session.environment.emplace_back("OMP_WAIT_POLICY=passive");
  const std::string more = params + (params.empty() ? "" : ", ") + "delta = [" + deltas + "]";
  return run_verified(session, {{"bfs", device, graphs, params, settings},
                                {"sssp", device, graphs, more, settings}});
}

void check_against(const std::map<std::string, Network>& known, const std::vector<Record>& trials) {
  std::map<std::tuple<std::string, unsigned, bool, bool>, std::vector<double>> answers;
  for (const Record& trial : trials) {
    INFO(trial.at("label"));
    const unsigned source = std::stoi(trial.at("source_name")) - 1;
    const bool directed = trial.at("directed") == "1";
    const bool weighted = trial.contains("distance_sum");
    std::vector<double>& distances = answers[{trial.at("graph"), source, directed, weighted}];
    if (distances.empty()) {
      distances = known.at(trial.at("graph")).distances(source, directed, weighted);
    }
    if (!trial.at("source").empty()) CHECK(trial.at("source_name") == trial.at("source"));
    CHECK(std::stoul(trial.at("reached")) == distances.size());
    if (weighted) {
      const double sum = std::accumulate(distances.begin(), distances.end(), 0.0);
      CHECK(std::abs(std::stod(trial.at("distance_sum")) - sum) <= 1e-14 * sum);
    } else {
      CHECK(std::stod(trial.at("depth")) == std::ranges::max(distances));
    }
  }
}

double random_weight(std::mt19937& random, unsigned kind) {
  const double fraction = random() * 0x1p-32;
  const double kinds[] = {1 + std::floor(255 * fraction),
                          std::floor(2.5 * fraction),  // many cycles of zero weight
                          std::floor(4e9 * fraction),  // sums above 32 bits
                          fraction,
                          std::pow(10, 560 * fraction - 280),
                          fraction < 0.1 ? 1e15 : 1e-3 * fraction,
                          0};
  return kinds[kind % std::size(kinds)];
}

void random_graphs(const std::string& device) {
  const Scratch folder;
  std::mt19937 random(7);
  std::map<std::string, Network> known;
  for (unsigned i = 0; i < 21; ++i) {
    Network network{3 + static_cast<unsigned>(random() % (i < 7 ? 12 : 300))};
    const auto any_vertex = [&] { return static_cast<unsigned>(random() % network.vertex_count); };
    network.arcs.resize(network.vertex_count * (1 + random() % 8) / 2);
    for (Arc& arc : network.arcs) arc = {any_vertex(), any_vertex(), random_weight(random, i)};
    known[network.write(folder, fmt::format("random-{}", i))] = network;
  }
  check_against(known,
                run_both(device, paths_of(known), "directed = [false, true], source = ['', '3']",
                         device == "cpu" ? "" : "block = ['4x64', '3']", "0, 0.01"));
}
TEST_ON_CPU_AND_GPU("depths and distances agree with Bellman-Ford", random_graphs);

// Thin parts and dense ones in turn, so that a search changes its method often: a braided chain, a
// crowd around a hub, and the same again. Some of each crowd cannot be reached along the arcs.
Network beads(unsigned crowd, unsigned arcs_each, unsigned kind) {
  std::mt19937 random(kind);
  Network network{1};
  const auto add = [&](unsigned from, unsigned to) {
    network.arcs.push_back({from, to, random_weight(random, kind)});
  };
  for (unsigned bead = 0; bead < 2; ++bead) {
    const unsigned start = network.vertex_count;
    const unsigned hub = start + 200;
    network.vertex_count = hub + crowd;
    for (unsigned v = start; v <= hub; ++v) {
      add(v - 1, v);
      if (v > start + 4) add(v - 2 - random() % 3, v);
    }
    for (unsigned v = hub + 1; v < hub + crowd; ++v) {
      if (v % 2 == 0) add(hub, v);
      for (unsigned i = v % 50 == 1 ? 0 : 1 + random() % arcs_each; i > 0; --i) {
        add(v, hub + random() % crowd / (1 + random() % 4));
      }
    }
    add(hub + 2, hub + crowd - 1);
  }
  return network;
}

void every_shape(const std::string& device) {
  const Scratch folder;
  std::map<std::string, Network> known;
  for (const unsigned kind : {0, 3}) {
    const Network network = beads(5000, 8, kind);
    known[network.write(folder, fmt::format("beads-{}", kind))] = network;
  }
  // Few blocks make these levels wide enough to pull.
  const std::string settings =
      many_shapes(device) + (device == "cpu" ? "" : "grid = ['auto', '3']");
  check_against(known, run_both(device, paths_of(known), "directed = [false, true], source = '1'",
                                settings, "0, 1e9"));
}
TEST_ON_CPU_AND_GPU("depths and distances are right for every shape", every_shape);

void generated_graphs(const std::string& device) {
  const std::vector<std::string> graphs = {device == "cpu" ? "kron:14" : "kron:17", "uniform:14",
                                           "grid:700x600"};
  const std::string settings =
      device == "cpu" ? "threads = [1, 3]" : "block = ['auto', '1x64', '7x3x2']";
  std::map<std::string, std::string> first_answers;
  for (const Record& trial :
       run_both(device, graphs, "directed = [false, true]", settings, "0, 20")) {
    INFO(trial.at("label"));
    const std::string question = trial.at("graph") + trial.at("directed");
    CHECK(first_answers.emplace(question, trial.at("reached")).first->second ==
          trial.at("reached"));
    if (trial.at("graph") != "grid:700x600") continue;
    CHECK(trial.at("source_name") == "601");
    if (trial.contains("depth")) CHECK(trial.at("depth") == "1296");
  }
}
TEST_ON_CPU_AND_GPU("bfs and sssp reach the same vertices of generated graphs", generated_graphs);

// Streets of every kind: most crossings have up to four, some a dozen, and a few more than a Link
// can tell. Shortcuts make the front swell beyond what a block holds.
Network town(unsigned side, unsigned kind) {
  std::mt19937 random(kind);
  Network network{side * side};
  const auto add = [&](unsigned from, unsigned to) {
    if (to < side * side) network.arcs.push_back({from, to, random_weight(random, kind)});
  };
  for (unsigned v = 0; v < side * side; ++v) {
    if (v % side != side - 1) add(v, v + 1);
    add(v, v + side);
    const unsigned more = v % 4001 == 4000 ? 40 : v % 37 == 0 ? 10 : 0;
    for (unsigned i = 0; i < more; ++i) add(v, v + random() % 8 + random() % 8 * side);
  }
  return network;
}

void thin_fronts(const std::string& device) {
  const Scratch folder;
  std::map<std::string, Network> known;
  for (const unsigned kind : {0, 3}) {
    Network network = town(150, kind);
    if (kind == 3) network.vertex_count += 1 << 15;  // with fewer, bfs starts another way
    known[network.write(folder, fmt::format("town-{}", kind))] = network;
  }
  const std::string settings =
      device == "cpu" ? "" : "block = ['4x128', '7x3x2', '1024']\ngrid = ['auto', '2']";
  check_against(known, run_both(device, paths_of(known), "directed = [false, true], source = '1'",
                                settings, "1e9"));
}
TEST_ON_CPU_AND_GPU("depths and distances are right along a thin front", thin_fronts);

// For one search, bfs finds its leads as it pulls, and does not turn a directed graph round.
TEST_CASE("bfs gives the same depths however much it prepares", "[gpu]") {
  SKIP_UNLESS(has_gpu(), "no GPU");
  const std::string experiment = experiment_of(
      {{"bfs", "gpu", {"kron:18"}, "directed = [false, true]", "block = ['4x128', '33']"}});
  const Session session;
  for (const char* reuse : {"1", "1000"}) {
    REQUIRE(session.run(experiment, {"--reuse", reuse}).status == 0);
  }
  CHECK(session.column("SELECT count(DISTINCT outputs) || ' of ' || sum(status = 'ok') "
                       "FROM results GROUP BY question") ==
        std::vector<std::string>{"1 of 8", "1 of 8"});
}

void extreme_graphs(const std::string& device) {
  constexpr unsigned length = 70000;
  Network star{length + 1}, zeros{length + 1};
  for (unsigned v = 0; v < length; ++v) {
    star.arcs.push_back({length, v, std::pow(1.001, v)});
    zeros.arcs.push_back({v, v + 1, 0});
  }
  const Scratch folder;
  std::map<std::string, Network> known;
  std::vector<Network> networks = {Network{1}, Network{1000}, star, zeros};
  // Distances on either side of the largest number of 32 bits.
  for (const double weight : {4294967293.0, 4294967294.0}) {
    networks.push_back({3, {{0, 1, weight}, {1, 2, 1}}});
  }
  // Around the depth at which bfs on a GPU gives up its plain queue.
  for (const unsigned depth : {31, 32, 33}) {
    networks.push_back({depth + 1, {zeros.arcs.begin(), zeros.arcs.begin() + depth}});
  }
  for (const Network& network : networks) {
    known[network.write(folder, fmt::format("extreme-{}", known.size()))] = network;
  }
  check_against(known, run_both(device, paths_of(known), "directed = [false, true], source = '1'"));
}
TEST_ON_CPU_AND_GPU("bfs and sssp allow edgeless graphs, stars and sinks", extreme_graphs);

// A sample of these weights promises lengths of 32 bits, and one road breaks the promise: around
// the longest distance that fits, far beyond it, or with a fraction. A detour may make it harmless.
void one_odd_road(const std::string& device) {
  constexpr unsigned length = 3000;
  const Scratch folder;
  std::map<std::string, Network> known;
  for (const double odd : {0x1p31 - 3001, 0x1p31 - 3000, 0x1p31 - 2999, 0x1p32 + 1, 1e15, 0.5}) {
    for (const bool has_detour : {false, true}) {
      Network road{length + 1};
      for (unsigned v = 0; v < length; ++v) road.arcs.push_back({v, v + 1, v == 1500 ? odd : 1});
      if (has_detour) road.arcs.push_back({1499, 1501, 7});
      known[road.write(folder, fmt::format("odd-{}", known.size()))] = road;
    }
  }
  check_against(known,
                run_both(device, paths_of(known), "directed = true, source = ['1', '1502']"));
}
TEST_ON_CPU_AND_GPU("sssp is exact where one weight is unlike all others", one_odd_road);

void long_path(const std::string& device) {
  for (const Record& trial : run_both(device, {"grid:1x1000000"}, "source = '0'")) {
    INFO(trial.at("label"));
    CHECK(trial.at("reached") == "1000000");
    if (trial.contains("depth")) CHECK(trial.at("depth") == "999999");
  }
}
TEST_ON_CPU_AND_GPU("bfs and sssp walk a path of a million vertices", long_path);

void check_names(const std::string& hub, const std::string& end, const std::string& other) {
  const Scratch folder;
  const std::string graph = folder.write(
      "names.csv", fmt::format("from,to,cost\n{0},{1},9\n{1},{0},2\n{0},{2},4\n", hub, end, other));
  for (const Record& trial : run_both("cpu", {graph}, "source = ['', '" + end + "']")) {
    INFO(trial.at("label"));
    const bool is_default = trial.at("source").empty();
    CHECK(trial.at("source_name") == (is_default ? hub : end));
    if (trial.contains("depth")) {
      CHECK(trial.at("depth") == (is_default ? "1" : "2"));
    } else {
      CHECK(trial.at("distance_sum") == (is_default ? "6" : "8"));
    }
  }
}

TEST_CASE("a source is named as the file names it, and defaults to the highest degree") {
  check_names("Jon Snow", "Ygritte", "Arya");
  check_names("4294967297", "18446744073709551615", "1");
}

void many_sources(const std::string& device) {
  const Scratch folder;
  // No arc leaves 4 or 5, so a search starts in the ring, and reaches it and 4.
  const Network ring{5, {{0, 1, 2}, {1, 2, 2}, {2, 0, 2}, {0, 3, 1}, {1, 3, 1}, {2, 3, 1}}};
  const std::vector<Record> trials =
      run_both(device, {ring.write(folder, "ring.gr")}, "sources = 20");
  for (const Record& trial : trials) {
    INFO(trial.at("label"));
    CHECK(trial.at("reached") == "80");
    CHECK(trial.at("source_name") == trials[0].at("source_name"));
    CHECK_THAT(trial.at("source_name"), contains("1") && contains("2") && contains("3"));
    if (trial.contains("distance_sum")) CHECK(trial.at("distance_sum") == "140");
  }
}
TEST_ON_CPU_AND_GPU("sources makes a run many searches from seeded vertices", many_sources);

void samples(const std::string& device) {
  const auto rows = sample_graphs("components");
  SKIP_UNLESS(!rows.empty(), "KSWEEP_TEST_GRAPHS is not set");
  for (const Record& trial : run_both(device, paths_of(rows))) {
    INFO(trial.at("label"));
    const Record& row = rows.at(trial.at("graph"));
    CHECK(std::stoi(trial.at("reached")) > std::stoi(row.at("max_degree")));
    CHECK(std::stoi(trial.at("reached")) <= std::stoi(row.at("largest_component")));
    if (row.at("components") == "1") CHECK(trial.at("reached") == row.at("vertices"));
  }
}
TEST_ON_CPU_AND_GPU("bfs and sssp fit the sample graphs' components", samples);

}  // namespace
}  // namespace ksweep::test
