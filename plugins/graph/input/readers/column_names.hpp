// What the names in a header say about their columns.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "readers/fields.hpp"

namespace ksweep::graph {

using ColumnPair = std::pair<size_t, size_t>;

// The columns with names such as source and target, or FromNodeId and ToNodeId.
std::optional<ColumnPair> named_ends(const Row& header);

// The columns with names such as node1 and node2, or gene_a and gene_b.
std::optional<ColumnPair> paired_ends(const Row& header);

// In order of preference.
constexpr std::array<std::string_view, 7> weight_names{"weight", "weights", "edgeweight", "wt",
                                                       "cost",   "length",  "distance"};

std::optional<size_t> named_weight(const Row& header);

// NetworkX writes {'weight': 2.5, ...}, or {} for an edge with no attributes.
std::optional<std::string_view> attribute_value(std::string_view attributes, std::string_view name);

// Whether the name, such as index or time, rules out guessing its column's use from its place.
bool has_own_meaning(const Field& name);

}  // namespace ksweep::graph
