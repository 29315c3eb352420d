// The answers of kcore, coloring and similarity, against figures found some other way. An `ok`
// trial has also had every element of its result checked by its plugin.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {
namespace {

struct Figures {
  int degeneracy = 0;
  int fewest_colors = 0, most_colors = 0;
  std::map<std::string, double> sums = {
      {"jaccard", 0}, {"overlap", 0}, {"adamic_adar", 0}, {"common_neighbors", 0}};
};

// These kernels meet at many barriers, where spinning threads would crawl on a busy machine.
std::vector<Record> run(const std::vector<GraphSweep>& sweeps) {
  Session session;
  session.environment.emplace_back("OMP_WAIT_POLICY=passive");
  return run_verified(session, sweeps);
}

std::vector<Record> run_all(const std::string& device, const std::vector<std::string>& graphs,
                            const std::string& settings = "") {
  const std::string measures =
      "measure = ['jaccard', 'overlap', 'adamic_adar', 'common_neighbors']";
  return run({{"kcore", device, graphs, "", settings},
              {"coloring", device, graphs, "", settings},
              {"similarity", device, graphs, measures, settings}});
}

void check_against(const std::map<std::string, Figures>& known, const std::vector<Record>& trials) {
  for (const Record& trial : trials) {
    INFO(trial.at("label"));
    const Figures& figures = known.at(trial.at("graph"));
    if (trial.contains("degeneracy")) {
      CHECK(std::stoi(trial.at("degeneracy")) == figures.degeneracy);
    } else if (trial.contains("colors")) {
      CHECK(std::stoi(trial.at("colors")) >= figures.fewest_colors);
      CHECK(std::stoi(trial.at("colors")) <= figures.most_colors);
    } else {
      const double sum = figures.sums.at(trial.at("measure"));
      CHECK(std::abs(std::stod(trial.at("sum")) - sum) <= 1e-9 * sum);
    }
  }
}

// The largest least degree of any subgraph.
int degeneracy(const SmallGraph& graph) {
  int largest = 0;
  for (std::uint32_t set = 1; set < 1U << graph.size(); ++set) {
    int least = 32;
    for (unsigned v = 0; v < graph.size() && least > largest; ++v) {
      if ((set >> v & 1) != 0) least = std::min(least, std::popcount(graph[v] & set));
    }
    largest = std::max(largest, least);
  }
  return largest;
}

// Whether the vertices from `v` on fit into `classes`, each a set with no edge inside.
bool can_color(const SmallGraph& graph, std::vector<std::uint32_t> classes, unsigned v = 0) {
  if (v == graph.size()) return true;
  for (std::uint32_t& members : classes) {
    if ((members & graph[v]) != 0) continue;
    members ^= 1U << v;
    if (can_color(graph, classes, v + 1)) return true;
    members ^= 1U << v;
    if (members == 0) break;  // the other empty classes would do no better
  }
  return false;
}

// Welsh and Powell's bound on greedy colouring by falling degree.
int greedy_bound(const SmallGraph& graph) {
  const auto suffices = [&](int colors) {
    const auto is_high = [&](std::uint32_t row) { return std::popcount(row) >= colors; };
    return std::ranges::count_if(graph, is_high) <= colors;
  };
  int colors = 1;
  while (!suffices(colors)) ++colors;
  return colors;
}

Figures brute_force(const SmallGraph& graph) {
  Figures figures{degeneracy(graph), 1, greedy_bound(graph)};
  while (!can_color(graph, std::vector<std::uint32_t>(figures.fewest_colors))) {
    ++figures.fewest_colors;
  }
  for (unsigned a = 0; a < graph.size(); ++a) {
    for (unsigned b = 0; b < a; ++b) {
      if ((graph[a] >> b & 1) == 0) continue;
      const std::uint32_t both = graph[a] & graph[b];
      const double common = std::popcount(both);
      figures.sums["common_neighbors"] += common;
      figures.sums["jaccard"] += common / std::popcount(graph[a] | graph[b]);
      figures.sums["overlap"] +=
          common / std::min(std::popcount(graph[a]), std::popcount(graph[b]));
      for (std::uint32_t rest = both; rest != 0; rest &= rest - 1) {
        figures.sums["adamic_adar"] += 1 / std::log(std::popcount(graph[std::countr_zero(rest)]));
      }
    }
  }
  return figures;
}

void random_graphs(const std::string& device) {
  const Scratch folder;
  std::map<std::string, Figures> known;
  for (const auto& [path, graph] : write_random_graphs(folder, 24, 2)) {
    known[path] = brute_force(graph);
  }
  const std::string shapes = device == "cpu" ? "" : "block = ['32x8', '7x3x2']";
  check_against(known, run_all(device, paths_of(known), shapes));
}
TEST_ON_CPU_AND_GPU("cores, colours and similarities agree with brute force", random_graphs);

// Long chains, some dangling and some between cycles, beside a ring; numbered at random.
std::string write_chains(const Scratch& folder) {
  constexpr unsigned count = 3000;
  constexpr unsigned ring = 50;
  std::mt19937 random(3);
  std::vector<unsigned> names(count + ring);
  std::iota(names.begin(), names.end(), 0);
  std::ranges::shuffle(names, random);
  Edges edges;
  for (unsigned v = 1; v < count; ++v) {
    edges.emplace_back(names[v], names[random() % 10 == 0 ? random() % v : v - 1]);
    if (random() % 100 == 0) edges.emplace_back(names[v], names[random() % v]);
  }
  for (unsigned i = 0; i < ring; ++i) {
    edges.emplace_back(names[count + i], names[count + (i + 1) % ring]);
  }
  return write_graph(folder, "chains", count + ring, edges);
}

void every_shape(const std::string& device) {
  const Scratch folder;
  const std::vector<std::string> graphs = {"kron:13", "uniform:10", "grid:70x70",
                                           write_chains(folder)};
  std::map<std::string, std::string> colors;
  for (const Record& trial : run_all(device, graphs, many_shapes(device))) {
    INFO(trial.at("label"));
    if (!trial.contains("colors")) continue;
    CHECK(colors.emplace(trial.at("graph"), trial.at("colors")).first->second ==
          trial.at("colors"));
  }
}
TEST_ON_CPU_AND_GPU("cores, colours and similarities are right for every shape", every_shape);

void extreme_graphs(const std::string& device) {
  constexpr unsigned length = 70000;
  Edges path, star;
  for (unsigned v = 0; v < length; ++v) {
    path.emplace_back(v, v + 1);
    star.emplace_back(v, length);
  }
  Edges wheel = star;
  for (unsigned v = 0; v < length; ++v) wheel.emplace_back(v, (v + 1) % length);
  // On the GPU, more colours than the shared memory of a team or of a small block holds.
  const int size = device == "cpu" ? 300 : 1100;
  Edges complete;
  for (int v = 0; v < size; ++v) {
    for (int w = 0; w < v; ++w) complete.emplace_back(v, w);
  }
  const double common = (size - 2.0) * static_cast<double>(complete.size());

  const Scratch folder;
  const std::map<std::string, Figures> known = {
      {write_graph(folder, "edgeless", 1000, {}), {0, 1, 1}},
      {write_graph(folder, "path", length + 1, path), {1, 2, 3}},
      {write_graph(folder, "star", length + 1, star), {1, 2, 2}},
      {write_graph(folder, "wheel", length + 1, wheel),
       {3,
        3,
        4,
        {{"common_neighbors", 3.0 * length},
         {"jaccard", length * (1.0 / 5 + 2.0 / (length + 1))},
         {"overlap", length},
         {"adamic_adar", length * (1 / std::log(length) + 2 / std::log(3))}}}},
      {write_graph(folder, "complete", size, complete),
       {size - 1,
        size,
        size,
        {{"common_neighbors", common},
         {"jaccard", common / size},
         {"overlap", common / (size - 1)},
         {"adamic_adar", common / std::log(size - 1)}}}}};
  const std::string shapes = device == "cpu" ? "" : "block = ['32x8', '4x4', '7x3x2']";
  check_against(known, run_all(device, paths_of(known), shapes));
}
TEST_ON_CPU_AND_GPU("cores, colours and similarities allow extreme graphs", extreme_graphs);

// A strip is peeled from its ends, a few vertices a round, unless whole chains go at once. The
// clique that hangs on it must not go with them.
void strips(const std::string& device) {
  constexpr unsigned length = 6000;
  Edges edges;
  for (unsigned v = 0; v < length; ++v) {
    edges.emplace_back(v, v + 2);
    if (v % 2 == 0) edges.emplace_back(v, v + 1);
  }
  edges.emplace_back(length / 2, length + 2);
  for (unsigned v = length + 2; v < length + 6; ++v) {
    for (unsigned w = length + 2; w < v; ++w) edges.emplace_back(v, w);
  }
  const Scratch folder;
  const std::string ladder = write_graph(folder, "ladder", length + 6, edges);
  for (const Record& trial :
       run({{"kcore", device, {ladder, "grid:9x2000"}, "", many_shapes(device)}})) {
    CHECK(trial.at("degeneracy") == (trial.at("graph") == ladder ? "3" : "2"));
  }
}
TEST_ON_CPU_AND_GPU("cores are right in long, thin graphs", strips);

void samples(const std::string& device) {
  const auto rows = sample_graphs("triangles");
  SKIP_UNLESS(!rows.empty(), "KSWEEP_TEST_GRAPHS is not set");
  const auto described = paths_of(sample_graphs("degeneracy"));
  for (const Record& trial :
       run({{"kcore", device, described},
            {"coloring", device, described},
            {"similarity", device, paths_of(rows), "measure = 'common_neighbors'"}})) {
    INFO(trial.at("label"));
    const Record& row = rows.at(trial.at("graph"));
    if (trial.contains("degeneracy")) {
      CHECK(trial.at("degeneracy") == row.at("degeneracy"));
    } else if (trial.contains("colors")) {
      const int colors = std::stoi(trial.at("colors"));
      CHECK(colors <= std::stoi(row.at("max_degree")) + 1);
      if (row.at("max_clique") != "NA") CHECK(colors >= std::stoi(row.at("max_clique")));
    } else {
      CHECK(std::stod(trial.at("sum")) == 3 * std::stod(row.at("triangles")));
    }
  }
}
TEST_ON_CPU_AND_GPU("cores, colours and similarities fit the sample graphs' figures", samples);

}  // namespace
}  // namespace ksweep::test
