#include "invocation.hpp"

#include <fmt/core.h>

#include <omp.h>
#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <utility>
#include "support/environment.hpp"
#include "support/programs.hpp"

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

// What is filled in is not searched again. Braces around anything but a name stay as they are.
std::string replace_names(std::string_view text, const GraphWords::Lookup& value_of) {
  std::string result;
  while (!text.empty()) {
    const size_t close = text.starts_with('{') ? text.find('}') : std::string_view::npos;
    if (close != std::string_view::npos && is_name(text.substr(1, close - 1))) {
      result += value_of(std::string(text.substr(1, close - 1)));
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

// CUDA counts among the devices that the variable already leaves visible.
std::string visible_device(std::int64_t ordinal) {
  const TextList visible = split_words(setting("CUDA_VISIBLE_DEVICES"), ", ");
  return std::cmp_less(ordinal, visible.size()) ? visible[ordinal] : std::to_string(ordinal);
}

class Placeholders {
 public:
  Placeholders(const Context& context, const GraphWords& graph, FilledCommand& command)
      : context_(context), graph_(graph), command_(command) {}

  std::string fill(std::string_view text) const {
    return replace_names(text, std::bind_front(&Placeholders::value, this));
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
    if (name == "block_x") return std::to_string(context_.raw().block.x);
    if (name == "block_y") return std::to_string(context_.raw().block.y);
    if (name == "block_z") return std::to_string(context_.raw().block.z);
    if (name == "seed") return std::to_string(context_.seed());
    if (name.starts_with("graph.")) return graph_.file(name.substr(name.find('.')));
    if (name.starts_with("vertex.")) return graph_.vertex(value(name.substr(name.find('.') + 1)));
    if (name.starts_with("env.")) {
      const std::string variable = name.substr(name.find('.') + 1);
      const char* setting = std::getenv(variable.c_str());
      if (setting == nullptr)
        fail("{", name, "} needs the environment variable ", variable, "; set it");
      command_.variables[variable] = setting;
      command_.secrets.add(variable, setting);
      return setting;
    }
    fail("{", name, "} names no parameter; add it to the sweep's params, or write {{", name,
         "}} for the braces themselves");
  }

  const Context& context_;
  const GraphWords& graph_;
  FilledCommand& command_;
};

std::string program_named(const std::string& name, const std::string& written,
                          const fs::path& directory, const Secrets& secrets) {
  const std::string shown = secrets.hide(name);
  const std::string file = with_home(name);
  // A path given with --set is more likely meant from the current folder.
  const TextList folders = file.find('/') != std::string::npos
                               ? TextList{directory, fs::current_path()}
                               : path_folders();
  if (const auto found = find_executable(file, folders)) return fs::absolute(*found);
  for (const fs::path folder : folders) {
    if (std::error_code unreadable; fs::is_regular_file(folder / file, unreadable))
      fail("the program '", shown, "' is not executable; chmod +x it");
  }
  const char* remedy =
      written.find('{') != std::string::npos
          ? "give its place with --set NAME=PATH for the {NAME} in it"
      : name.find(' ') != std::string::npos ? "there is no shell, so list each argument by itself"
      : name.find('/') == std::string::npos ? "put it on the PATH, or write its path, as ./NAME"
                                            : "paths start from the experiment's folder";
  fail("there is no program '", shown, "'", shown != written ? " (from " + written + ")" : "", "; ",
       remedy);
}

}  // namespace

std::set<std::string> placeholder_names(const Context& context) {
  std::set<std::string> names;
  for (const char* list : {"command", "env"}) {
    for (const std::string& text : context.list(list)) {
      replace_names(text, [&](const std::string& name) {
        return *names.insert(name.starts_with("vertex.") ? name.substr(7) : name).first;
      });
    }
  }
  return names;
}

FilledCommand fill_command(const Context& context, const GraphWords& graph) {
  FilledCommand command{{.directory = context.raw().directory,
                         .resets_signals = true,
                         .takes_parents_cores = omp_get_proc_bind() != omp_proc_bind_false}};
  Invocation& invocation = command.invocation;
  const Placeholders placeholders(context, graph, command);
  const std::vector<std::string> written = context.list("command");
  for (const std::string& text : written) placeholders.append_arguments(text, invocation.arguments);
  if (invocation.arguments.empty()) fail("command is empty; list the program and its arguments");
  invocation.program =
      program_named(invocation.arguments[0], written[0], invocation.directory, command.secrets);

  invocation.settings = {fmt::format("OMP_NUM_THREADS={}", context.raw().threads)};
  if (context.has("gpu_ordinal")) {
    invocation.settings.push_back("CUDA_VISIBLE_DEVICES=" +
                                  visible_device(context.integer("gpu_ordinal")));
  }
  for (const std::string& text : context.list("env")) {
    const std::string& setting = invocation.settings.emplace_back(placeholders.fill(text));
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      fail("write the env setting '", text, "' as NAME=VALUE");
  }
  return command;
}

}  // namespace ksweep::command
