// The commands of ksweep-graph.
#pragma once

#include <ksweep/graph/load.hpp>
#include <string>

namespace ksweep::graph {

void print_info(const std::string& spec, const LoadOptions& options, bool as_json);

void convert(const std::string& spec, LoadOptions options, const std::string& output);

}  // namespace ksweep::graph
