// Graphs that the tests know edge by edge, and campaigns over them.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "plugins/graph/support/campaigns.hpp"
#include "plugins/graph/support/graphs.hpp"

namespace ksweep::test {

// Loops and repeats may be among the edges.
struct EdgeList {
  unsigned vertex_count = 0;
  Edges edges;
};

inline EdgeList path_of(unsigned count) {
  EdgeList path{count};
  for (unsigned v = 1; v < count; ++v) path.edges.emplace_back(v - 1, v);
  return path;
}

// The last vertex is the centre.
inline EdgeList star_of(unsigned count) {
  EdgeList star{count};
  for (unsigned v = 0; v + 1 < count; ++v) star.edges.emplace_back(v, count - 1);
  return star;
}

// Islands of random size, density and skew, with their vertices shuffled together.
inline EdgeList random_islands(std::mt19937& random, unsigned count) {
  std::vector<unsigned> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0U);
  std::ranges::shuffle(numbers, random);
  EdgeList graph{count};
  for (unsigned first = 0; first < count;) {
    const unsigned size = 1 + random() % std::min(count - first, count / 2 + 1);
    const unsigned hubs = random() % 2 == 0 ? size : 1 + size / 256;
    for (unsigned left = size * (1 << random() % 6) / 2; left > 0; --left) {
      const unsigned from = numbers[first + random() % size];
      graph.edges.emplace_back(from, numbers[first + random() % (left % 2 == 0 ? hubs : size)]);
    }
    first += size;
  }
  return graph;
}

// A Matrix Market file keeps both isolated vertices and directions. It numbers from 1.
inline std::string write_matrix(const Scratch& folder, const std::string& name,
                                const EdgeList& graph) {
  const std::string count = std::to_string(graph.vertex_count);
  std::string text = "%%MatrixMarket matrix coordinate pattern general\n" + count + ' ' + count +
                     ' ' + std::to_string(graph.edges.size()) + '\n';
  for (const auto& [from, to] : graph.edges) {
    text += std::to_string(from + 1) + ' ' + std::to_string(to + 1) + '\n';
  }
  return folder.write(name + ".mtx", text);
}

// By path: some special cases, and seeded random graphs of up to 8,192 vertices.
inline std::map<std::string, EdgeList> write_test_graphs(const Scratch& folder) {
  std::vector<EdgeList> graphs{{1, {}}, {70, {}}, path_of(2), path_of(300), star_of(2500)};
  std::mt19937 random(7);
  for (unsigned bits = 2; bits <= 12; ++bits) {
    graphs.push_back(random_islands(random, (1U << bits) + random() % (1U << bits)));
  }
  std::map<std::string, EdgeList> written;
  for (const EdgeList& graph : graphs) {
    written[write_matrix(folder, "graph-" + std::to_string(written.size()), graph)] = graph;
  }
  return written;
}

// Threads that spin at a barrier would crawl on a busy machine.
inline std::vector<Record> run_politely(const std::vector<GraphSweep>& sweeps) {
  Session session;
  session.environment.emplace_back("OMP_WAIT_POLICY=passive");
  return run_verified(session, sweeps);
}

// Runs the faulty plugin's variants, and gives "STATUS: MESSAGE" by variant.
inline Record run_faulty(const Session& session, const GraphSweep& sweep) {
  const Finished finished =
      session.run(experiment_of({sweep}),
                  {"--plugin-dir", build_directory() / "tests/faulty-whole-graph-plugins"});
  INFO(finished.err);
  REQUIRE(finished.status == 1);
  Record verdicts;
  for (Record& row : session.query("SELECT variant, status, message FROM results")) {
    verdicts[row["variant"]] = row["status"] + ": " + row["message"];
  }
  return verdicts;
}

}  // namespace ksweep::test
