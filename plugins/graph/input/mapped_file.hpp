// A file's bytes, read-only.
#pragma once

#include <string>
#include <string_view>

#include "ksweep/graph/array.hpp"
#include "support/files.hpp"

namespace ksweep::graph {

// Maps the file, or reads it if it cannot be mapped, as a pipe cannot. Throws InputError.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);

  std::string_view bytes() const {
    return mapping_ ? mapping_->bytes : std::string_view(copy_.data(), copy_.size());
  }

 private:
  std::optional<Mapping> mapping_;
  Array<char> copy_;
};

}  // namespace ksweep::graph
