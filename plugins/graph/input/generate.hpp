// Seeded graph generators.
#pragma once

#include <optional>
#include <string>

#include "edges.hpp"
#include "ksweep/graph/load.hpp"

namespace ksweep::graph {

struct Generator {
  enum class Kind { kron, uniform, grid } kind;
  uint32_t scale = 0;  // kron and uniform have 2^scale vertices
  uint32_t rows = 0, columns = 0;

  Vertex vertex_count() const { return kind == Kind::grid ? rows * columns : Vertex{1} << scale; }
};

// Nothing if `spec` does not start with a generator's name; InputError if the rest is wrong.
std::optional<Generator> parse_generator(const std::string& spec);

RawGraph generate(const Generator& generator, const LoadOptions& options);

}  // namespace ksweep::graph
