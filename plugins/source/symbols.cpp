#include "symbols.hpp"

#include <algorithm>

#include "ptx_flow.hpp"

namespace ksweep::source {

void require_declared(const std::vector<Argument>& arguments, const Outline& outline) {
  for (const Argument& argument : arguments) {
    if (argument.declared.is_symbol && !outline.mentions(argument.declared.name)) {
      fail("the file has no variable ", argument.declared.name, " for `arguments` to fill");
    }
  }
}

void require_filled(const Entry& entry, const std::vector<Variable>& variables,
                    const std::vector<Argument>& arguments, const Outline& outline) {
  for (const Variable& variable : variables) {
    const std::string& name = variable.name;
    const bool is_filled = std::ranges::any_of(arguments, [&](const Argument& argument) {
      return argument.declared.is_symbol && argument.declared.name == name;
    });
    if (is_filled || variable.has_values || !outline.mentions(name) || outline.initialises(name) ||
        !only_reads(entry, variable)) {
      continue;
    }
    fail(entry.name, " reads ", name, ", which nothing fills; add it to `arguments`, as in '",
         variable.is_constant ? "__constant__" : "__device__", " float ", name, "[9] = random'");
  }
}

}  // namespace ksweep::source
