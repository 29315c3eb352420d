// A temporary folder for one test.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ksweep::test {

class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& root() const { return root_; }
  std::string path(std::string_view name) const { return root_ / name; }
  // Creates the file, and its folder, and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path root_;
};

// The file's bytes; empty if there is no such file.
std::string read_file(const std::filesystem::path& path);

}  // namespace ksweep::test
