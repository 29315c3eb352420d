// What the comments at the top of a SNAP or KONECT edge list declare.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ksweep::graph {

struct Preamble {
  bool konect = false;
  bool undirected = false;
  bool has_arcs = false;
  bool is_dynamic = false;  // the third column adds an edge with +1, and removes it with -1
  bool two_sided = false;   // the two columns number different vertices
  bool unweighted = false;
  std::optional<uint64_t> edges;
  std::string_view edges_line;
};

Preamble read_preamble(std::string_view text);

}  // namespace ksweep::graph
