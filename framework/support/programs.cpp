#include "support/programs.hpp"

#include <unistd.h>
#include <cstdlib>
#include <filesystem>

namespace ksweep {

TextList path_folders() {
  const char* path = std::getenv("PATH");
  return split_words(path != nullptr ? path : "/usr/bin:/bin", ":");
}

std::optional<std::string> find_executable(const std::string& name, const TextList& folders) {
  for (const std::string& folder : folders) {
    std::string file = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (!folder.empty() && std::filesystem::is_regular_file(file, ignored) &&
        access(file.c_str(), X_OK) == 0)
      return file;
  }
  return std::nullopt;
}

std::optional<std::string> find_program(const std::string& name, TextList other_folders) {
  if (name.find('/') != std::string::npos) return find_executable(name, {"."});
  const TextList on_path = path_folders();
  other_folders.insert(other_folders.begin(), on_path.begin(), on_path.end());
  return find_executable(name, other_folders);
}

}  // namespace ksweep
