// Reads a graph from a file, or generates one. docs/graphs.md describes the formats.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ksweep/graph/errors.hpp"
#include "ksweep/graph/graph.hpp"
#include "ksweep/graph/names.hpp"

namespace ksweep::graph {

struct LoadOptions {
  uint64_t seed = 1;  // for generators
};

// What was cleaned away, and what was assumed.
struct LoadReport {
  std::string format;
  uint64_t self_loops = 0;
  uint64_t repeated_edges = 0;  // an undirected edge listed both ways is one repeat
  std::vector<std::string> notes;

  // One line for a person; empty if there is nothing to tell.
  std::string summary() const;
};

struct LoadedGraph {
  Graph graph;
  VertexNames names;
  LoadReport report;
};

// `spec` is a path, or kron:N, uniform:N or grid:AxB. Throws InputError or NotEnoughMemory.
LoadedGraph load_graph(const std::string& spec, const LoadOptions& options = {});

// Throws the InputError of a bad generator, or of a file that is missing or starts wrongly.
// Takes milliseconds, so it cannot see a fault deep in a large file.
void check_spec(const std::string& spec);

}  // namespace ksweep::graph
