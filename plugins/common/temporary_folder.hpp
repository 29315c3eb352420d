// A folder under $TMPDIR that goes when this does.
#pragma once

#include <filesystem>
#include <string>

namespace ksweep {

class TemporaryFolder {
 public:
  // Also removes the folders with this prefix that killed processes have left. `purpose` is for
  // error messages.
  TemporaryFolder(const std::string& prefix, const char* purpose);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace ksweep
