// Graphs for tests of kernels: small random ones, and the samples with known figures.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/session.hpp"

namespace ksweep::test {

using Edges = std::vector<std::pair<unsigned, unsigned>>;

// Writes a DIMACS file, which keeps isolated vertices, and returns its path.
std::string write_graph(const Scratch& folder, const std::string& name, unsigned vertex_count,
                        const Edges& edges);

// Small enough for brute force over every set of vertices. Bit w of element v is the edge v-w.
using SmallGraph = std::vector<std::uint32_t>;

// By path: graphs of up to 16 vertices, from edgeless to complete.
std::map<std::string, SmallGraph> write_random_graphs(const Scratch& folder, unsigned count,
                                                      unsigned seed);

// By path: the rows of expected.tsv and quirks/expected.tsv in $KSWEEP_TEST_GRAPHS that have a
// number in `column`. Empty if the variable is not set.
std::map<std::string, Record> sample_graphs(const std::string& column);

template <class Value>
std::vector<std::string> paths_of(const std::map<std::string, Value>& graphs) {
  std::vector<std::string> paths;
  paths.reserve(graphs.size());
  for (const auto& entry : graphs) paths.push_back(entry.first);
  return paths;
}

}  // namespace ksweep::test
