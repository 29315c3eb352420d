// A file that a command writes: whole or not at all, and never over a database.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace ksweep {

class OutputFile {
 public:
  // Changes nothing yet. Throws UsageError if the file may not be written.
  explicit OutputFile(std::string path);

  // These throw StoreError.
  void write(std::string_view bytes) const;
  // For what may not fit in memory.
  void stream(const std::function<void(std::FILE*)>& produce) const;

 private:
  std::string name_;
  std::filesystem::path target_;  // with links followed
};

// With its parents. Throws UsageError.
void make_output_folder(const std::string& path);

}  // namespace ksweep
