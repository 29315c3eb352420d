#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/errors.hpp"

namespace ksweep {

// A private folder that goes with its owner.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::error_code ignored;
    path_ = std::filesystem::temp_directory_path(ignored) / "ksweep-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) {
      throw UsageError("cannot make a temporary folder; set TMPDIR to one that can be written");
    }
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace ksweep
