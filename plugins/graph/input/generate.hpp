// Seeded graph generators.
#pragma once

#include <optional>
#include <string>

#include "ksweep/graph/graph.hpp"

namespace ksweep::graph {

struct Generator {
  enum class Kind { kron, uniform, grid } kind;
  uint32_t scale = 0;  // kron and uniform have 2^scale vertices
  uint32_t rows = 0, columns = 0;

  Vertex vertex_count() const { return kind == Kind::grid ? rows * columns : Vertex{1} << scale; }
};

// Nothing if `spec` does not start with a generator's name; InputError if the rest is wrong.
std::optional<Generator> parse_generator(const std::string& spec);

std::vector<Edge> generate(const Generator& generator, uint64_t seed);

}  // namespace ksweep::graph
