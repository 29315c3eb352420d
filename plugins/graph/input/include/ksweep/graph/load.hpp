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
  // Keeps arcs one-way. A graph whose file says that it is undirected stays so.
  bool directed = false;
  // The file's weights, the least among repeated edges; 1 if it has none; 1 to 255 for generators.
  // A weight that is negative or not finite is an InputError.
  bool weighted = false;
  // As `directed`, but only if the file says that it holds arcs, and some arc has no like reverse.
  bool follows_arcs = false;
  // A table's source, target and optional weight, by number from 1 or by name: "2:3", "u:v:length".
  std::string columns;
};

// What was cleaned away, and what was assumed.
struct LoadReport {
  std::string format;
  uint64_t self_loops = 0;
  uint64_t repeated_edges = 0;  // an undirected edge listed both ways is one repeat
  std::vector<std::string> notes;
  bool from_cache = false;

  // What was dropped, and then the notes.
  std::vector<std::string> remarks() const;
  // The same in one line; empty if there is nothing to tell.
  std::string summary() const;
};

struct LoadedGraph {
  Graph graph;
  VertexNames names;
  LoadReport report;
};

// `spec` is a path, or kron:N, uniform:N or grid:AxB. Throws InputError or NotEnoughMemory.
LoadedGraph load_graph(const std::string& spec, const LoadOptions& options = {});

// Throws the InputError that load_graph would. To stay quick, it sees only the start of a large
// file.
void check_spec(const std::string& spec, const LoadOptions& options = {});

}  // namespace ksweep::graph
