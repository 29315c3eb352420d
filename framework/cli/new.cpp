#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "cli/common.hpp"
#include "core/errors.hpp"
#include "runner/worker_process.hpp"
#include "support/atomic_file.hpp"
#include "support/programs.hpp"
#include "support/replace.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

std::string filled_in(std::string text, const std::string& name) {
  return replace_all(std::move(text), "@NAME@", name);
}

// The name goes into C++, CMake and TOML as it is.
void require_plain_name(const std::string& name) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '-';
  };
  if (!name.empty() && name.size() <= 64 &&
      std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
      std::ranges::all_of(name, is_plain) && name != "default") {
    return;
  }
  throw UsageError(
      fmt::format("'{}' cannot name a plugin; use up to 64 letters, digits, _ and -, "
                  "starting with a letter",
                  name));
}

void require_unused_name(const std::string& name, const std::string& like, const Catalog& catalog) {
  for (const PluginInfo& plugin : catalog) {
    for (const KernelInfo& kernel : plugin.kernels) {
      const bool clashes =
          like.empty() ? kernel.name == name
                       : kernel.name == like &&
                             std::ranges::count(kernel.variants, name, &VariantInfo::name) != 0;
      if (clashes)
        throw UsageError(
            fmt::format("{} already offers '{}'; choose another name", plugin.path, name));
    }
  }
}

fs::path find_template(const fs::path& prefix, const std::string& like) {
  const fs::path templates = prefix / "share/ksweep/templates";
  if (!fs::exists(templates / "plugin")) {
    throw UsageError(fmt::format("{} is missing; install ksweep whole, or use its build folder",
                                 templates.string()));
  }
  if (like.empty()) return templates / "plugin";
  TextList known;
  for (const fs::directory_entry& entry : fs::directory_iterator(templates / "like")) {
    known.push_back(entry.path().filename());
  }
  std::ranges::sort(known);
  if (std::ranges::count(known, like) != 0) return templates / "like" / like;
  throw UsageError(fmt::format("--like does not take '{}'; {}", like, suggest(like, known)));
}

void copy_template(const fs::path& source, const fs::path& folder, const std::string& name) {
  std::error_code error;
  if (fs::exists(folder, error) &&
      !(fs::is_directory(folder, error) && fs::is_empty(folder, error))) {
    throw UsageError(
        fmt::format("{} exists and was left as it is; choose another name", folder.string()));
  }
  std::vector<fs::path> written;
  for (const fs::directory_entry& entry : fs::directory_iterator(source)) {
    const fs::path& file = entry.path();
    std::ifstream in(file);
    const fs::path copy =
        folder / filled_in(file.extension() == ".in" ? file.stem() : file.filename(), name);
    try {
      write_file(copy, filled_in({std::istreambuf_iterator<char>(in), {}}, name));
      written.push_back(copy);
    } catch (const std::system_error& failure) {
      for (const fs::path& part : written) fs::remove(part, error);
      throw UsageError(fmt::format("{}; choose a folder that can be written", failure.what()));
    }
  }
}

int create(const Arguments& arguments) {
  fs::path folder = arguments.operands[0];
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string name = folder.filename();
  const std::string like = arguments.one("like").value_or("");
  const fs::path prefix = program_directory().parent_path();
  require_plain_name(name);
  const fs::path source = find_template(prefix, like);
  require_unused_name(name, like, load_catalog(arguments));
  copy_template(source, folder, name);

  const std::string program = program_directory() / "ksweep";
  const std::optional<std::string> on_path = find_program("ksweep");
  tell(fmt::format("wrote {}; these commands build and run it", folder.string()));
  fmt::print(
      "cmake -S {0} -B {1} -DCMAKE_PREFIX_PATH={2}\ncmake --build {1}\n{3} run {4} --plugin-dir "
      "{1}\n",
      shell_word(folder), shell_word(folder / "build"), shell_word(prefix),
      on_path && fs::equivalent(*on_path, program) ? "ksweep" : shell_word(program),
      shell_word(folder / "experiment.toml"));
  return exit_ok;
}

}  // namespace

Command new_command() {
  return {.name = "new",
          .operands = "NAME",
          .summary = "Write a working plugin, and print how to build and run it.",
          .examples = "ksweep new stencil\nksweep new my_counter --like triangles",
          .options = {{"like", "KERNEL", "start a new variant of this graph kernel instead"}},
          .least_operands = 1,
          .most_operands = 1,
          .run = create};
}

}  // namespace ksweep
