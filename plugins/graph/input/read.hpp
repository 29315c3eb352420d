// From a file's stored bytes to its edges.
#pragma once

#include <string>
#include <string_view>

#include "edges.hpp"

namespace ksweep::graph {

// `path` hints at the format, and names the file in an InputError.
RawGraph read_graph(std::string_view stored, const std::string& path, const LoadOptions& options);

// Reads all of a small file, and only tells the format of a large one.
void check_graph(std::string_view stored, const std::string& path, const LoadOptions& options);

}  // namespace ksweep::graph
