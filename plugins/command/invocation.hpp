// Fills in a sweep's argument list and finds its program.
#pragma once

#include <functional>
#include <ksweep/sdk/context.hpp>
#include <map>
#include <set>
#include <string>

#include "secrets.hpp"
#include "support/spawn.hpp"

namespace ksweep::command {

// What the placeholders that concern the graph stand for.
struct GraphWords {
  using Lookup = std::function<std::string(const std::string&)>;
  static std::string unchanged(const std::string& text) { return text; }

  Lookup file = unchanged;    // of {graph.sg}, from its ".sg"
  Lookup vertex = unchanged;  // of {vertex.source}, from the value of `source`
};

struct FilledCommand {
  Invocation invocation;
  std::map<std::string, std::string> variables;  // that {env.NAME} has read
  Secrets secrets;
};

// The names in the placeholders of `command` and `env`; "source" for {vertex.source}.
std::set<std::string> placeholder_names(const Context& context);

// Fails on an unknown placeholder or a missing program.
FilledCommand fill_command(const Context& context, const GraphWords& graph);

}  // namespace ksweep::command
