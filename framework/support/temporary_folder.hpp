// A private folder under $TMPDIR that goes when this does.
#pragma once

#include <filesystem>
#include <string>

namespace ksweep {

class TemporaryFolder {
 public:
  // Its name starts with "ksweep-PURPOSE-". Also removes such folders that killed processes have
  // left. Throws UsageError.
  explicit TemporaryFolder(const std::string& purpose);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string file(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace ksweep
