// A file's bytes, read-only.
#pragma once

#include <string>
#include <string_view>

#include "ksweep/graph/array.hpp"

namespace ksweep::graph {

// Maps the file, or reads it if it cannot be mapped, as a pipe cannot. Throws InputError.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  Array<char> copy_;
  void* mapping_ = nullptr;
};

}  // namespace ksweep::graph
