// Reading a whole file.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ksweep {

// Nothing unless it is a regular file that can be read.
std::optional<std::string> read_file(const std::string& path);

struct Mapping {
  std::string_view bytes;
  std::shared_ptr<void> owner;
};

// Read-only, and it outlives the descriptor. Nothing for a pipe or an empty file.
std::optional<Mapping> map_file(int descriptor);

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace ksweep
