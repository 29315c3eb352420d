// What the names in a header say about their columns.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "readers/fields.hpp"

namespace ksweep::graph {

using ColumnPair = std::pair<size_t, size_t>;

// The first column of this name, in any case if none has it as it is.
std::optional<size_t> find_column(const Row& header, std::string_view name);

// 0, 1, 2 and so on, as pandas names the columns of an array.
bool are_default_names(std::span<const Field> header);

// Without a last 0 after two or more, which is what pandas calls a Series that has no name.
std::span<const Field> named_columns(const Row& header);

// The columns with names such as source and target, u and v, or FromNodeId and ToNodeId.
std::optional<ColumnPair> named_ends(const Row& header);

// The first columns that are named as a pair, which need not be one of vertices: node1 and node2,
// gene_a and gene_b, start and end.
std::optional<ColumnPair> paired_ends(const Row& header);

// Whether the names differ only in a word that makes the first an arc's source and the second its
// target, as from_station and to_station do. They need not be names of vertices.
bool point_from_to(const Field& source, const Field& target);

// In order of preference.
constexpr std::array<std::string_view, 7> weight_names{"weight", "weights", "edgeweight", "wt",
                                                       "cost",   "length",  "distance"};

std::optional<size_t> named_weight(const Row& header);

// NetworkX writes {'weight': 2.5, ...}, or {} for an edge with no attributes.
std::optional<std::string_view> attribute_value(std::string_view attributes, std::string_view name);

// Whether the name, such as index or time, is neither a vertex's nor just any number's.
bool has_own_meaning(const Field& name);

// Whether the name, such as id, may be that of a column of row numbers.
bool names_row_id(const Field& name);

// As parent_id does.
bool ends_in_id(const Field& name);

}  // namespace ksweep::graph
