// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace ksweep::graph {

// Every call throws std::system_error on failure.
class AtomicFile {
 public:
  static constexpr const char* draft_extension = ".ksweep-draft";

  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
  bool is_nameless_ = true;
};

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace ksweep::graph
