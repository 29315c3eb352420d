#include "ksweep/graph/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "generate.hpp"

namespace ksweep::graph {
namespace {

LoadedGraph clean(const std::vector<Edge>& edges, VertexNames names, std::string format) {
  LoadedGraph loaded{Graph::from_edges(names.count, edges), std::move(names), {std::move(format)}};
  for (const auto [from, to] : edges) loaded.report.self_loops += from == to;
  loaded.report.repeated_edges =
      edges.size() - loaded.report.self_loops - loaded.graph.edge_count();
  return loaded;
}

LoadedGraph read_serialized(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto read = [&](void* place, size_t bytes) {
    if (!file.read(static_cast<char*>(place), bytes)) throw InputError(path + ": cut off");
  };
  uint8_t directed = 0;
  uint64_t arcs = 0, vertices = 0;
  read(&directed, 1), read(&arcs, 8), read(&vertices, 8);
  if (directed != 0 || std::filesystem::file_size(path) != 25 + 8 * vertices + 4 * arcs) {
    throw InputError(path + ": not a whole undirected .sg file");
  }
  Array<EdgeIndex> offsets(vertices + 1);
  Array<Vertex> neighbours(arcs);
  read(offsets.data(), 8 * offsets.size()), read(neighbours.data(), 4 * arcs);
  return {{std::move(offsets), std::move(neighbours)}, {static_cast<Vertex>(vertices)}, {"sg"}};
}

LoadedGraph read_edge_list(const std::string& path) {
  std::ifstream file(path);
  Array<uint64_t> ends;
  size_t number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (line.find_first_not_of(" \t\r") == std::string::npos || line[0] == '#') continue;
    uint64_t from = 0, to = 0;
    if (!(std::istringstream(line) >> from >> to)) {
      throw InputError(fmt::format("{}:{}: expected two vertex ids", path, number));
    }
    ends.insert(ends.end(), {from, to});
  }
  Array<uint64_t> ids = ends;
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  const auto vertex = [&](uint64_t id) {
    return static_cast<Vertex>(std::lower_bound(ids.begin(), ids.end(), id) - ids.begin());
  };
  std::vector<Edge> edges;
  for (size_t i = 0; i < ends.size(); i += 2) {
    edges.push_back({vertex(ends[i]), vertex(ends[i + 1])});
  }
  return clean(edges, {.count = static_cast<Vertex>(ids.size()), .numbers = ids}, "edge list");
}

}  // namespace

std::string LoadReport::summary() const {
  if (self_loops + repeated_edges == 0) return {};
  return fmt::format("dropped {} self loops and {} repeated edges", self_loops, repeated_edges);
}

LoadedGraph load_graph(const std::string& spec, const LoadOptions& options) {
  if (const auto generator = parse_generator(spec)) {
    return clean(generate(*generator, options.seed), {generator->vertex_count()}, "generator");
  }
  check_spec(spec);
  return spec.ends_with(".sg") ? read_serialized(spec) : read_edge_list(spec);
}

void check_spec(const std::string& spec) {
  if (!parse_generator(spec) && !std::filesystem::is_regular_file(spec)) {
    throw InputError(spec + ": no such file");
  }
}

}  // namespace ksweep::graph
