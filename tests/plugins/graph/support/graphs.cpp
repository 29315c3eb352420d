#include "plugins/graph/support/graphs.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <random>
#include <sstream>
#include <stdexcept>

namespace ksweep::test {
namespace {

std::vector<Record> read_table(const std::filesystem::path& path) {
  std::istringstream lines(read_file(path));
  std::string header;
  if (!std::getline(lines, header)) throw std::runtime_error("cannot read " + path.string());
  std::vector<Record> rows;
  for (std::string line; std::getline(lines, line);) {
    Record& row = rows.emplace_back();
    std::istringstream names(header);
    std::istringstream cells(line);
    for (std::string name; std::getline(names, name, '\t');) std::getline(cells, row[name], '\t');
  }
  return rows;
}

}  // namespace

std::string write_graph(const Scratch& folder, const std::string& name, unsigned vertex_count,
                        const Edges& edges) {
  std::string text = fmt::format("p edge {} {}\n", vertex_count, edges.size());
  for (const auto& [v, w] : edges) text += fmt::format("e {} {}\n", v + 1, w + 1);
  return folder.write(name + ".col", text);
}

std::map<std::string, SmallGraph> write_random_graphs(const Scratch& folder, unsigned count,
                                                      unsigned seed) {
  std::mt19937 random(seed);
  std::map<std::string, SmallGraph> graphs;
  for (unsigned i = 0; i < count; ++i) {
    SmallGraph graph(i % 4 == 1 ? 1 + random() % 8 : 9 + random() % 8, 0);
    const unsigned percent = 100 * i / (count - 1);
    Edges edges;
    for (unsigned v = 0; v < graph.size(); ++v) {
      for (unsigned w = 0; w < v; ++w) {
        if (random() % 100 >= percent) continue;
        edges.emplace_back(v, w);
        graph[v] |= 1U << w;
        graph[w] |= 1U << v;
      }
    }
    graphs[write_graph(folder, fmt::format("random-{}-{}", seed, i), graph.size(), edges)] = graph;
  }
  return graphs;
}

std::map<std::string, Record> sample_graphs(const std::string& column) {
  const char* setting = std::getenv("KSWEEP_TEST_GRAPHS");
  if (setting == nullptr || *setting == '\0') return {};
  const std::filesystem::path root = std::filesystem::canonical(setting);
  std::map<std::string, Record> graphs;
  for (const std::filesystem::path& folder : {root, root / "quirks"}) {
    for (Record& row : read_table(folder / "expected.tsv")) {
      if (row.contains(column) && row[column] != "NA") graphs[folder / row["file"]] = row;
    }
  }
  return graphs;
}

}  // namespace ksweep::test
