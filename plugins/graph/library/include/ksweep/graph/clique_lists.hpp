// Listing cliques on one core, for saved answers. The variants only count them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

// Gets a clique's vertices in rising order.
using CliqueVisitor = std::function<void(std::span<const Vertex>)>;

// These visit `count` different cliques, and end the call as an error if there are fewer.
void list_cliques(const Graph& graph, unsigned k, std::uint64_t count, const CliqueVisitor& visit);
void list_maximal_cliques(const Graph& graph, std::uint64_t count, const CliqueVisitor& visit);

}  // namespace ksweep::graph
