#include "uses.hpp"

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

}  // namespace

void choose_scopes(const Context& sweep, Scopes& scopes) {
  const SourceFile source =
      read_source(sweep.text("file"), sweep.list("options"), sweep.raw().directory);
  std::string code = source.code + "\n";
  std::string of_problem;
  std::string others;
  for (const ksweep_value& param : sweep.params()) {
    const std::string name = param.name;
    const bool is_code = name == "function" || scopes.contains(name);
    (shapes_problem(name) ? of_problem : is_code ? code : others) += wording_of(sweep, param);
  }
  for (auto& [name, scope] : scopes) {
    if (mentions(of_problem, name)) continue;
    if (mentions(code, name)) {
      scope = Scope::speed;
    } else if (!mentions(others, name) && source.is_hash_complete) {
      scope = Scope::unused;
    }
  }
}

}  // namespace ksweep::source
