// A .cu file with its compiler options, and the headers that it reaches.
#pragma once

#include <string>

#include "text.hpp"

namespace ksweep::source {

struct SourceFile {
  std::string path;
  std::string text;
  Texts options;     // their folders are absolute, and the file's own is among them
  std::string code;  // the file and its headers, without comments
  std::string hash;  // of the file, its headers and the options
  // False if a macro names a header, so that the hash may miss an edit.
  bool is_hash_complete = true;

  // Whether the files still hold what was hashed.
  bool is_current() const;
};

// Headers count if they lie beside their includer or in a folder named with -I, whatever #if
// surrounds them. Folders in `options` are relative to `directory`. Throws Failure.
SourceFile read_source(const std::string& path, const Texts& options, const std::string& directory);

}  // namespace ksweep::source
