// Takes a graph out of a compressed file or an archive.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ksweep/graph/array.hpp"

namespace ksweep::graph {

struct Unpacked {
  Array<char> bytes;
  std::string member;  // the file that was chosen; empty if there was no archive
};

// Whether it starts as gzip, bzip2, xz, zstd, zip or tar data does.
bool is_packed(std::string_view bytes);

// Stops soon after `limit` bytes of the graph. Throws Fault, also if the data grows like a bomb.
Unpacked unpack(std::string_view packed, size_t limit);

}  // namespace ksweep::graph
