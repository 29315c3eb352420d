// Checking counts against a CPU reference that may take long.
#pragma once

#include <cstdint>
#include <functional>
#include <ksweep/sdk/check.hpp>
#include <string>
#include <vector>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

struct NamedCount {
  const char* name;
  std::uint64_t value;
};

// Stores `answers` as outputs, and compares them with what `compute` returns, in the same order.
// If the experiment's `expect` states the first one, no reference runs. Otherwise its result is
// kept on disk under the graph's hash and `question`, a word such as "5-cliques".
void check_counts(Check& check, const Graph& graph, const std::string& question,
                  const std::vector<NamedCount>& answers,
                  const std::function<std::vector<std::uint64_t>()>& compute);

// For references, which share no code with the variants: each vertex keeps its neighbours of higher
// degree (of higher number, among equals). The vertices keep their numbers.
Graph heavier_neighbours(const Graph& graph);

}  // namespace ksweep::graph
