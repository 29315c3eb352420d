// A reader for each format. They take the file's content and throw Fault.
#pragma once

#include <string>
#include <string_view>

#include "edges.hpp"

namespace ksweep::graph {

using Reader = RawGraph (*)(std::string_view content, const LoadOptions& options);

RawGraph read_adjacency_list(std::string_view text, const LoadOptions& options);
RawGraph read_dimacs(std::string_view text, const LoadOptions& options);
RawGraph read_edge_list(std::string_view text, const LoadOptions& options);  // the ends come first
RawGraph read_matrix_market(std::string_view text, const LoadOptions& options);
RawGraph read_metis(std::string_view text, const LoadOptions& options);
RawGraph read_serialized(std::string_view bytes, const LoadOptions& options);
RawGraph read_table(std::string_view text, const LoadOptions& options);
RawGraph read_weighted_edge_list(std::string_view text, const LoadOptions& options);

// Whether the content starts as the format does.
bool starts_as_adjacency_list(std::string_view text);
bool starts_as_dimacs(std::string_view text);
bool starts_as_matrix_market(std::string_view text);
bool starts_as_serialized(std::string_view bytes);

// In lower case and without .gz and the like, as in ".mtx".
std::string format_extension(const std::string& path);
// Whether only graphs have this extension.
bool names_graph_format(std::string_view extension);

// Needs only the start of the content. Refuses what is plainly no graph.
Reader choose_reader(std::string_view content, std::string_view extension, bool has_columns);

}  // namespace ksweep::graph
