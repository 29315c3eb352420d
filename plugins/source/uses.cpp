#include "uses.hpp"

#include "outline.hpp"
#include "params.hpp"
#include "source_file.hpp"

namespace ksweep::source {
namespace {

std::string wording_of(const Context& sweep, const ksweep_value& param) {
  if (param.type == KSWEEP_TEXT_LIST) return join(sweep.list(param.name), "\n") + "\n";
  return param.type == KSWEEP_TEXT ? param.text + std::string("\n") : "";
}

bool shapes_problem(std::string_view name) {
  return name == "arguments" || name == "size" || name == "work" || name == "defines";
}

// Those that the arrays' lengths and the grid's extent depend on.
std::string extents_of(const Context& sweep) {
  std::string extents;
  for (const ksweep_value& param : sweep.params()) {
    const std::string wording = wording_of(sweep, param);
    if (param.name == std::string_view("size")) extents += wording;
    if (param.name != std::string_view("arguments")) continue;
    for (std::size_t at = 0; (at = wording.find('[', at)) != std::string::npos; ++at) {
      extents += wording.substr(at, wording.find(']', at) - at) + '\n';
    }
  }
  return extents;
}

// A function's parameter of that name gets its value from a call, and not from the sweep.
bool is_open_in(const Outline& outline, const std::string& name) {
  return outline.mentions(name) && (!outline.has_parameter(name) || outline.tests(name) ||
                                    outline.has_template_parameter(name));
}

}  // namespace

void choose_scopes(const Context& sweep, Scopes& scopes) {
  const SourceFile source =
      read_source(sweep.text("file"), sweep.list("options"), sweep.raw().directory);
  const Outline outline(source.code);
  const std::string extents = extents_of(sweep);
  std::string of_code;
  std::string of_problem;
  std::string others;
  for (const ksweep_value& param : sweep.params()) {
    const std::string name = param.name;
    const bool is_code = name == "function" || scopes.contains(name);
    (shapes_problem(name) ? of_problem : is_code ? of_code : others) += wording_of(sweep, param);
  }
  for (auto& [name, scope] : scopes) {
    if (is_in_capitals(name) && mentions(extents, name)) scope = Scope::problem;
    if (mentions(of_problem, name)) continue;
    if (is_open_in(outline, name) || mentions(of_code, name) || is_block_side(name)) {
      scope = Scope::speed;
    } else if (!mentions(others, name) && source.is_hash_complete) {
      scope = Scope::unused;
    }
  }
}

}  // namespace ksweep::source
