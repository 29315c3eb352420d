#include "cli/common.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "runner/discovery.hpp"
#include "support/text.hpp"

namespace ksweep {

std::string version_and_build() { return KSWEEP_VERSION " (" KSWEEP_BUILD ")"; }

TextList built_architectures() { return split(KSWEEP_ARCHITECTURES, ','); }

void tell(const std::string& message) {
  std::fputs(("ksweep: " + printable(message) + "\n").c_str(), stderr);
}

std::string database_path(const Arguments& arguments) {
  const char* from_environment = std::getenv("KSWEEP_DB");
  const bool is_set = from_environment != nullptr && *from_environment != '\0';
  return arguments.one("db").value_or(is_set ? from_environment : "results/results.db");
}

Catalog load_catalog(const Arguments& arguments) {
  return PluginInspector().find_plugins(arguments.all("plugin-dir"), tell);
}

Format chosen_format(const Arguments& arguments) {
  return parse_format(arguments.one("format").value_or("table"));
}

std::size_t count_option(const Arguments& arguments, const std::string& name,
                         std::size_t fallback) {
  const std::optional<std::string> text = arguments.one(name);
  if (!text) return fallback;
  const std::int64_t count = to_integer(*text).value_or(-1);
  if (count < 0) throw UsageError(fmt::format("--{} takes a whole number, not '{}'", name, *text));
  return count;
}

std::pair<std::string, std::string> name_and_value(const std::string& option,
                                                   const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError(fmt::format("--{} takes NAME=VALUE, not '{}'", option, text));
  }
  return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

}  // namespace ksweep
