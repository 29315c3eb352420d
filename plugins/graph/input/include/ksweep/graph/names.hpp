// What the input calls each vertex.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

inline constexpr std::string_view side_prefixes[] = {"left:", "right:"};

// At most one of `numbers` and `words` is filled. With neither, vertex v is called first + v.
struct VertexNames {
  Vertex count = 0;
  uint64_t first = 0;
  Array<uint64_t> numbers;         // in rising order
  std::vector<std::string> words;  // in rising order
  bool two_sided = false;          // the number 2k stands for "left:k", and 2k + 1 for "right:k"

  std::string name(Vertex v) const;
  std::optional<Vertex> find(std::string_view name) const;
};

}  // namespace ksweep::graph
