// Fills in a sweep's argument list and finds its program.
#pragma once

#include <functional>
#include <ksweep/sdk/context.hpp>
#include <string>

#include "support/spawn.hpp"

namespace ksweep::command {

// Gives the file that stands for a placeholder such as {graph.sg}, from its ".sg".
using GraphFile = std::function<std::string(const std::string& extension)>;

// Fails on an unknown placeholder or a missing program.
Invocation make_invocation(const Context& context, const GraphFile& graph_file);

}  // namespace ksweep::command
