#include "cli/hints.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "runner/discovery.hpp"

namespace ksweep {

std::string hint_for_misplaced(const std::string& word, const TextList& plugin_folders) {
  std::error_code ignored;
  const bool has_extension = std::filesystem::path(word).has_extension();
  if (has_extension && std::filesystem::is_regular_file(word, ignored)) {
    return fmt::format("to run the file, use `ksweep run {}`", shell_word(word));
  }
  if (const std::size_t equals = word.find('=');
      equals != std::string::npos && equals < word.find('/')) {
    return "a kernel's parameter is given as --set " + shell_word(word);
  }
  if (has_extension) return "";
  TextList warnings;
  TextList kernels;
  for (const PluginInfo& plugin : PluginInspector().find_plugins(plugin_folders, warnings)) {
    for (const KernelInfo& kernel : plugin.kernels) kernels.push_back(kernel.name);
  }
  const std::string kernel = near_miss(word, kernels);
  if (kernel.empty()) return "";
  return fmt::format("to run the kernel, use `ksweep run --kernel {}`", shell_word(kernel));
}

std::string hint_for_option(const Command& command, const TextList& known, const std::string& word,
                            const std::string& next) {
  const std::string given = word.substr(std::min(word.find_first_not_of('-'), word.size()));
  const std::string name = split(given, '=').front();
  if (const std::string meant = near_miss(name, known); !meant.empty()) {
    return fmt::format("did you mean '--{}'?", meant);
  }
  std::string help = fmt::format("`ksweep {} --help` lists the options", command.name);
  if (!word.starts_with("--") || std::ranges::count(known, "set-literal") == 0) return help;
  const std::string value = next.empty() || next.starts_with("--") ? "VALUE" : next;
  return fmt::format("a kernel's parameter is given as --set {}, and {}",
                     shell_word(given != name ? given : name + '=' + value), help);
}

}  // namespace ksweep
