// What the names in a header say about their columns.
#pragma once

#include <optional>
#include <utility>

#include "readers/fields.hpp"

namespace ksweep::graph {

using ColumnPair = std::pair<size_t, size_t>;

// The columns with names such as source and target, or FromNodeId and ToNodeId.
std::optional<ColumnPair> named_ends(const Row& header);

// The columns with names such as node1 and node2, or gene_a and gene_b.
std::optional<ColumnPair> paired_ends(const Row& header);

std::optional<size_t> named_weight(const Row& header);

// Whether the name, such as index or time, rules out guessing its column's use from its place.
bool has_own_meaning(const Field& name);

}  // namespace ksweep::graph
