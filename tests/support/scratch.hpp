// A temporary folder for one test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include "support/temporary_folder.hpp"

namespace ksweep::test {

class Scratch {
 public:
  const std::filesystem::path& root() const { return folder_.path(); }
  std::string path(std::string_view name) const { return root() / name; }
  // Creates the file, and its folder, and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  TemporaryFolder folder_{"scratch"};
};

// The file's bytes; empty if there is no such file.
std::string read_file(const std::filesystem::path& path);

}  // namespace ksweep::test
