// Shared by the tests of graph input.
#pragma once

#include <fmt/core.h>
#include <zlib.h>

#include <ksweep/graph/load.hpp>
#include <string>

#include "support/catch.hpp"
#include "support/process.hpp"

namespace ksweep::test {

// As "a-b b-c:2.5 d", by name: each edge with its weight if it has one, and the isolated vertices.
inline std::string picture(const graph::LoadedGraph& loaded) {
  const auto& [graph, names, report] = loaded;
  const graph::Graph inverse = graph.transposed();
  std::string text;
  for (graph::Vertex v = 0; v < graph.vertex_count(); ++v) {
    if (graph.degree(v) + inverse.degree(v) == 0) text += " " + names.name(v);
    for (size_t i = 0; i < graph.degree(v); ++i) {
      const graph::Vertex w = graph.neighbours(v)[i];
      if (w < v && !graph.is_directed()) continue;
      text += fmt::format(" {}{}{}", names.name(v), graph.is_directed() ? '>' : '-', names.name(w));
      if (!graph.weight_array().empty()) text += fmt::format(":{}", graph.weights(v)[i]);
    }
  }
  return text.substr(1);
}

inline std::string gzipped(const std::string& bytes) {
  const Scratch scratch;
  gzFile file = gzopen(scratch.path("packed").c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  return read_file(scratch.path("packed"));
}

// Runs ksweep-graph with the cache off, unless `settings` say otherwise.
inline Finished ksweep_graph(const Arguments& arguments, Arguments settings = {}) {
  settings.insert(settings.begin(), "KSWEEP_GRAPH_CACHE=off");
  settings.push_back(program("ksweep-graph"));
  settings.insert(settings.end(), arguments.begin(), arguments.end());
  return Process(settings).wait();
}

}  // namespace ksweep::test
