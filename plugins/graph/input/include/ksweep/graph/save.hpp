// Writes a graph for other programs.
#pragma once

#include <optional>
#include <string>

#include "ksweep/graph/load.hpp"

namespace ksweep::graph {

struct OutputFormat {
  enum class Weights { never, optional, always } weights;
  bool keeps_isolated_vertices;
  bool keeps_names;
};

// What the name of `path` asks for: .sg, .wsg, .mtx, .el, .wel, .gr, .graph or .csv, each with or
// without .gz. Any other name is an InputError.
OutputFormat output_format(const std::string& path);

// The first weight that a reader of 32-bit integers would get wrong.
std::optional<Weight> first_real_weight(const Graph& graph);

// GAP's reader takes an edge list for directed, and counts vertices by the largest id in an edge.
// So it is given each edge both ways, and a loop, which it drops, on a last vertex that has no
// edge.
enum class Dialect { standard, gap };

// The file appears whole or not at all. Throws InputError if the format cannot hold this graph,
// and std::system_error if the file cannot be written.
void save_graph(const Graph& graph, const VertexNames& names, const std::string& path,
                Dialect dialect = Dialect::standard);

}  // namespace ksweep::graph
