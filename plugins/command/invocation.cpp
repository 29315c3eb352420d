#include "invocation.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace ksweep::command {
namespace {

namespace fs = std::filesystem;

std::string text_of(const ksweep_value& value) {
  switch (value.type) {
    case KSWEEP_INTEGER:
      return std::to_string(value.integer);
    case KSWEEP_REAL:
      // TOML reads 1e9 as a real, and programs expect 1000000000.
      return std::abs(value.real) < 1e18 && value.real == std::floor(value.real)
                 ? std::to_string(static_cast<std::int64_t>(value.real))
                 : fmt::format("{}", value.real);
    case KSWEEP_BOOLEAN:
      return value.integer != 0 ? "true" : "false";
    case KSWEEP_TEXT_LIST:
      fail("{", value.name, "} is a list, so it must be an argument by itself");
    default:
      return value.text;
  }
}

bool is_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-';
         });
}

class Placeholders {
 public:
  Placeholders(const Context& context, const GraphFile& graph_file)
      : context_(context), graph_file_(graph_file) {}

  // What is filled in is not searched again. Braces around anything but a name stay as they are.
  std::string fill(std::string_view text) const {
    std::string result;
    while (!text.empty()) {
      const size_t close = text.starts_with('{') ? text.find('}') : std::string_view::npos;
      if (close != std::string_view::npos && is_name(text.substr(1, close - 1))) {
        result += value(std::string(text.substr(1, close - 1)));
        text.remove_prefix(close + 1);
      } else if (close != std::string_view::npos && text.starts_with("{{") &&
                 is_name(text.substr(2, close - 2)) && text.substr(close).starts_with("}}")) {
        result += text.substr(1, close);
        text.remove_prefix(close + 2);
      } else {
        result += text.front();
        text.remove_prefix(1);
      }
    }
    return result;
  }

  void append_arguments(const std::string& text, std::vector<std::string>& arguments) const {
    for (const ksweep_value& param : context_.params()) {
      if (param.type != KSWEEP_TEXT_LIST || text != fmt::format("{{{}}}", param.name)) continue;
      for (const std::string& item : context_.list(param.name)) arguments.push_back(item);
      return;
    }
    arguments.push_back(fill(text));
  }

 private:
  std::string value(const std::string& name) const {
    for (const ksweep_value& param : context_.params()) {
      if (name == param.name) return text_of(param);
    }
    if (name == "threads") return std::to_string(context_.raw().threads);
    if (name == "seed") return std::to_string(context_.seed());
    if (name.starts_with("graph.")) return graph_file_(name.substr(name.find('.')));
    if (name.starts_with("env.")) {
      const std::string variable = name.substr(name.find('.') + 1);
      const char* setting = std::getenv(variable.c_str());
      if (setting == nullptr)
        fail("{", name, "} needs the environment variable ", variable, "; set it");
      return setting;
    }
    fail("{", name, "} names no parameter; add it to the sweep's params, or write {{", name,
         "}} for the braces themselves");
  }

  const Context& context_;
  const GraphFile& graph_file_;
};

std::vector<fs::path> places_for(const std::string& name, const fs::path& directory) {
  const char* home = std::getenv("HOME");
  if (name.starts_with("~/") && home != nullptr) return {fs::path(home) / name.substr(2)};
  // A path given with --set is more likely meant from the current folder.
  if (name.find('/') != std::string::npos) return {directory / name, name};
  std::vector<fs::path> places;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    places.push_back(fs::path(folder) / name);
  }
  return places;
}

std::string find_program(const std::string& name, const std::string& written,
                         const fs::path& directory) {
  bool is_present = false;
  for (const fs::path& place : places_for(name, directory)) {
    std::error_code unreadable;
    if (!fs::is_regular_file(place, unreadable)) continue;
    if (access(place.c_str(), X_OK) == 0) return fs::absolute(place);
    is_present = true;
  }
  if (is_present) fail("the program '", name, "' is not executable; chmod +x it");
  const char* remedy =
      written.find('{') != std::string::npos
          ? "give its place with --set NAME=PATH for the {NAME} in it"
      : name.find(' ') != std::string::npos ? "there is no shell, so list each argument by itself"
      : name.find('/') == std::string::npos ? "put it on the PATH, or write its path, as ./NAME"
                                            : "paths start from the experiment's folder";
  fail("there is no program '", name, "'", name != written ? " (from " + written + ")" : "", "; ",
       remedy);
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      fail("write the env setting '", setting, "' as NAME=VALUE");
    const std::string name = setting.substr(0, equals + 1);
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(name); });
    environment.push_back(setting);
  }
  return environment;
}

}  // namespace

Invocation make_invocation(const Context& context, const GraphFile& graph_file) {
  const Placeholders placeholders(context, graph_file);
  const std::vector<std::string> written = context.list("command");
  Invocation invocation{.directory = context.raw().directory};
  for (const std::string& text : written) placeholders.append_arguments(text, invocation.arguments);
  if (invocation.arguments.empty()) fail("command is empty; list the program and its arguments");
  invocation.program = find_program(invocation.arguments[0], written[0], invocation.directory);

  std::vector<std::string> settings = {fmt::format("OMP_NUM_THREADS={}", context.raw().threads)};
  for (const std::string& text : context.list("env")) settings.push_back(placeholders.fill(text));
  invocation.environment = environment_with(settings);
  return invocation;
}

}  // namespace ksweep::command
