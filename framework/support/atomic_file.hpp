// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

namespace ksweep {

// Every call throws std::system_error on failure.
class AtomicFile {
 public:
  static constexpr const char* draft_extension = ".ksweep-draft";

  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  // Waits until the bytes are on the disk, for a file that must outlast a power cut.
  void sync();
  // A file that it replaces passes on its permissions.
  void commit();
  // Of processes that race to make the file, the first wins.
  void commit_unless_present();

 private:
  void finish_draft();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
  bool is_nameless_ = true;
};

// Makes its folder too. Throws std::system_error.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ksweep
