// The order of falling degree, on the CPU. degree_order.cuh has it for the GPU.
#pragma once

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

// Whether any of a few arcs leads to a vertex of far more than the mean degree.
bool is_skewed(const Graph& graph);

// Each vertex's place in that order; ties keep their order.
Array<Vertex> places_by_degree(const Graph& graph);

}  // namespace ksweep::graph
