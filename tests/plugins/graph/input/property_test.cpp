// Seeded random graphs against a plain std::map, and through every writer and back.
#include <omp.h>

#include <algorithm>
#include <array>
#include <ksweep/graph/save.hpp>
#include <map>
#include <random>
#include <set>

#include "helpers.hpp"

namespace ksweep::test {
namespace {

using namespace graph;

using Arcs = std::map<std::pair<std::string, std::string>, Weight>;

struct Sample {
  std::string text;
  std::set<std::string> vertices;
  Arcs arcs;
  uint64_t loops = 0;
  uint64_t lines = 0;
};

// The seed picks small, sparse or huge numbers, or words; with hubs, loops and repeats.
Sample random_edge_list(uint64_t seed, uint64_t lines, const LoadOptions& options) {
  std::mt19937_64 random(seed);
  const uint64_t spread = 2 + random() % lines;
  const uint64_t stride = std::array<uint64_t, 4>{1, 7, 1000003, 1ULL << 40}[seed / 4 % 4];
  const auto draw = [&] {
    return (seed % 5 == 4 ? "v" : "") + std::to_string(random() % (1 + random() % spread) * stride);
  };
  Sample sample{.text = "from to weight\n", .lines = lines};
  for (uint64_t i = 0; i < lines; ++i) {
    const std::string from = draw();
    std::string to = draw();
    while (i == 0 && to == from) to = draw();  // at least one edge
    const auto weight = static_cast<Weight>(random() % 100);
    sample.text += fmt::format("{} {} {}\n", from, to, weight);
    sample.vertices.insert({from, to});
    sample.loops += from == to ? 1 : 0;
    for (int turned = 0; from != to && turned < (options.directed ? 1 : 2); ++turned) {
      const auto ends = turned == 0 ? std::pair(from, to) : std::pair(to, from);
      Weight& least = sample.arcs.try_emplace(ends, weight).first->second;
      least = options.weighted ? std::min(least, weight) : 0;
    }
  }
  return sample;
}

Arcs arcs_of(const Graph& graph, const VertexNames& names, bool turned = false) {
  Arcs arcs;
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    for (size_t i = 0; i < graph.degree(v); ++i) {
      const Vertex w = graph.neighbours(v)[i];
      if (i > 0 && graph.neighbours(v)[i - 1] >= w) FAIL("an unsorted list");
      arcs[{names.name(turned ? w : v), names.name(turned ? v : w)}] =
          graph.weight_array().empty() ? 0 : graph.weights(v)[i];
    }
  }
  return arcs;
}

LoadOptions options_for(uint64_t seed) {
  return {.seed = seed, .directed = seed % 2 == 1, .weighted = seed % 4 >= 2};
}

TEST_CASE("a loaded edge list holds exactly its distinct edges") {
  const Scratch scratch;
  for (uint64_t seed = 0; seed < 42; ++seed) {
    CAPTURE(seed);
    const LoadOptions options = options_for(seed);
    // The last two are long enough for several buckets.
    const Sample sample = random_edge_list(seed, seed < 40 ? 1 + seed * seed : 70000, options);
    const auto [graph, names, report] = load_graph(scratch.write("a.txt", sample.text), options);
    REQUIRE(graph.vertex_count() == sample.vertices.size());
    CHECK((arcs_of(graph, names) == sample.arcs));
    CHECK(report.self_loops == sample.loops);
    CHECK(report.repeated_edges == sample.lines - sample.loops - graph.edge_count());
    CHECK(std::ranges::all_of(sample.vertices, [&known = names](const std::string& name) {
      return known.name(known.find(name).value()) == name;
    }));
    CHECK_FALSE(names.find("nobody"));
    if (seed < 40) CHECK((arcs_of(graph.transposed(), names, true) == sample.arcs));
  }
}

TEST_CASE("a saved graph loads as it was") {
  const Scratch scratch;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const LoadOptions options = options_for(seed);
    const Sample sample = random_edge_list(seed, 1 + seed * 20, options);
    const auto [graph, names, report] = load_graph(scratch.write("a.txt", sample.text), options);
    for (const std::string extension :
         {".sg", ".wsg", ".mtx", ".el", ".wel", ".gr", ".graph", ".csv"}) {
      const std::string path = scratch.path("b" + extension + (seed % 3 == 0 ? ".gz" : ""));
      CAPTURE(seed, path);
      const OutputFormat format = output_format(path);
      if (options.weighted && format.weights == OutputFormat::Weights::never) continue;
      if (options.directed && extension == ".graph") continue;
      save_graph(graph, names, path);
      const LoadedGraph back = load_graph(path, options);
      if (format.keeps_isolated_vertices) {
        CHECK(back.graph == graph);
      } else {
        const VertexNames indices{.count = graph.vertex_count()};
        CHECK((arcs_of(back.graph, back.names) ==
               arcs_of(graph, format.keeps_names ? names : indices)));
      }
    }
  }
}

TEST_CASE("a graph of many batches is symmetric and survives a text file") {
  const Scratch scratch;
  const LoadOptions options{.weighted = true};
  const auto [graph, names, report] = load_graph("uniform:16", options);
  CHECK(graph.edge_count() + report.self_loops + report.repeated_edges == 16 << 16);
  CHECK(std::ranges::min(graph.weight_array()) == 1);
  CHECK(std::ranges::max(graph.weight_array()) == 255);
  // The METIS reader refuses a graph that is not symmetric.
  save_graph(graph, names, scratch.path("a.graph"));
  REQUIRE(ksweep_graph({"convert", scratch.path("a.graph"), scratch.path("a.wsg")}).status == 0);
  const LoadedGraph back = load_graph(scratch.path("a.wsg"), options);
  CHECK(back.graph == graph);
  CHECK(back.report.summary().empty());
}

TEST_CASE("generators depend on the seed and not on the threads") {
  const int usual = omp_get_max_threads();
  for (const char* spec : {"kron:13", "uniform:13", "grid:200x150"}) {
    CAPTURE(spec);
    omp_set_num_threads(1);
    const Graph alone = load_graph(spec, {.weighted = true}).graph;
    omp_set_num_threads(5);
    CHECK(load_graph(spec, {.weighted = true}).graph == alone);
    CHECK(load_graph(spec, {.seed = 2, .weighted = true}).graph != alone);
  }
  omp_set_num_threads(usual);
}

TEST_CASE("generators have their shapes") {
  CHECK(picture(load_graph("grid:2x3")) == "0-1 0-3 1-2 1-4 2-5 3-4 4-5");
  CHECK(picture(load_graph("grid:3x1")) == "0-1 1-2");
  CHECK(picture(load_graph("grid:1x1")) == "0");
  CHECK(load_graph("uniform:12").graph.max_degree() < 70);
  // An edge is a loop if each of its 8 draws falls on the diagonal: 4096 x 0.62^8 = 89.
  const LoadedGraph kron = load_graph("kron:8");
  CHECK(kron.graph.vertex_count() == 256);
  CHECK(kron.graph.max_degree() > 120);
  CHECK((kron.report.self_loops > 60 && kron.report.self_loops < 120));
}

}  // namespace
}  // namespace ksweep::test
