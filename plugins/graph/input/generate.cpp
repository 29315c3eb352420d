// Each edge is a pure function of the seed and its own index, so threads cannot change the graph.
// kron is the R-MAT model (Chakrabarti, Zhan and Faloutsos, 2004) with the Graph500 settings.
#include "generate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "build.hpp"
#include "hash.hpp"

namespace ksweep::graph {
namespace {

constexpr uint64_t edges_per_vertex = 16;
constexpr uint32_t max_scale = 30;

// SplitMix64 (Steele, Lea and Flood, 2014), which can start anywhere in its sequence.
class Random {
 public:
  Random(uint64_t seed, uint64_t position) : state_(mix_bits(seed) + position * step) {}
  uint64_t next() { return mix_bits(state_ += step); }

 private:
  static constexpr uint64_t step = 0x9e3779b97f4a7c15;
  uint64_t state_;
};

// A permutation of the ids, so that an id says nothing of its vertex's degree.
Vertex scramble(uint64_t v, uint32_t scale, uint64_t key) {
  const uint64_t mask = (uint64_t{1} << scale) - 1;
  for (int round = 0; round < 3; ++round, key >>= 16) {
    v = (v * 0x9e3779b1 + key) & mask;
    v ^= v >> (scale + 1) / 2;
  }
  return static_cast<Vertex>(v);
}

Edge kron_edge(uint32_t scale, uint64_t seed, uint64_t index) {
  // Where the quadrants of probability 0.57, 0.19, 0.19 and 0.05 meet, out of 2^32.
  constexpr auto cut = [](double share) { return static_cast<uint32_t>(share * 0x1p32); };
  Random random(seed, 1 + index * max_scale / 2);
  uint64_t from = 0, to = 0, bits = 0;
  for (uint32_t level = 0; level < scale; ++level) {
    bits = level % 2 == 0 ? random.next() : bits >> 32;
    const auto draw = static_cast<uint32_t>(bits);
    const uint64_t quadrant = (draw >= cut(0.57)) + (draw >= cut(0.76)) + (draw >= cut(0.95));
    from = from * 2 + quadrant / 2;
    to = to * 2 + quadrant % 2;
  }
  const uint64_t key = Random(seed, 0).next();
  return {scramble(from, scale, key), scramble(to, scale, key)};
}

Edge uniform_edge(uint32_t scale, uint64_t seed, uint64_t index) {
  const uint64_t bits = Random(seed, index).next();
  const Vertex mask = (Vertex{1} << scale) - 1;
  return {static_cast<Vertex>(bits) & mask, static_cast<Vertex>(bits >> 32) & mask};
}

// The edges along the rows come first, then those down the columns.
Edge grid_edge(uint32_t rows, uint32_t columns, uint64_t index) {
  const uint64_t along = uint64_t{rows} * (columns - 1);
  if (index >= along) {
    const auto above = static_cast<Vertex>(index - along);
    return {above, above + columns};
  }
  const auto left = static_cast<Vertex>(index + index / (columns - 1));
  return {left, left + 1};
}

Edge edge_at(const Generator& generator, uint64_t seed, uint64_t index) {
  if (generator.kind == Generator::Kind::kron) return kron_edge(generator.scale, seed, index);
  if (generator.kind == Generator::Kind::uniform) return uniform_edge(generator.scale, seed, index);
  return grid_edge(generator.rows, generator.columns, index);
}

// A function of the ends alone, so that an edge drawn many times is no lighter than the others.
Weight weight_of(Edge edge, uint64_t seed) {
  const uint64_t ends = uint64_t{std::min(edge.from, edge.to)} << 32 | std::max(edge.from, edge.to);
  return static_cast<Weight>(1 + Random(~seed, ends).next() % 255);
}

// 0 unless the whole of `text` is a number.
uint32_t size_in(std::string_view text) {
  uint32_t size = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), size);
  return error == std::errc() && stop == text.end() ? size : 0;
}

Generator parse_grid(const std::string& spec, std::string_view size) {
  const size_t cross = size.find('x');
  const uint32_t rows = size_in(size.substr(0, cross));
  const uint32_t columns = cross == std::string_view::npos ? 0 : size_in(size.substr(cross + 1));
  if (rows == 0 || columns == 0 || uint64_t{rows} * columns > max_vertex_count) {
    throw InputError(fmt::format(
        "{}: write grid:ROWSxCOLUMNS, as in grid:1000x1000, with 1 to {} vertices in all", spec,
        max_vertex_count));
  }
  return {.kind = Generator::Kind::grid, .rows = rows, .columns = columns};
}

}  // namespace

std::optional<Generator> parse_generator(const std::string& spec) {
  const size_t colon = spec.find(':');
  if (colon == std::string::npos) return std::nullopt;
  const std::string name = spec.substr(0, colon);
  const std::string_view size = std::string_view(spec).substr(colon + 1);
  if (name == "grid") return parse_grid(spec, size);
  if (name != "kron" && name != "uniform") return std::nullopt;
  const uint32_t scale = size_in(size);
  if (scale == 0 || scale > max_scale) {
    throw InputError(
        fmt::format("{}: write {}:N for 2^N vertices, with N from 1 to {}", spec, name, max_scale));
  }
  return Generator{.kind = name == "kron" ? Generator::Kind::kron : Generator::Kind::uniform,
                   .scale = scale};
}

RawGraph generate(const Generator& generator, const LoadOptions& options) {
  const bool is_grid = generator.kind == Generator::Kind::grid;
  const uint64_t vertices = generator.vertex_count();
  const uint64_t count =
      is_grid ? 2 * vertices - generator.rows - generator.columns : edges_per_vertex * vertices;
  require_memory(bytes_to_build(vertices, count, options.weighted));

  EdgeCollector collector(options.weighted);
  parallel_ranges(count, [&](uint64_t begin, uint64_t end) {
    EdgeSink& sink = collector.sink();
    for (uint64_t i = begin; i < end; ++i) {
      const Edge edge = edge_at(generator, options.seed, i);
      sink.add(edge.from, edge.to, options.weighted ? weight_of(edge, options.seed) : 1);
    }
  });
  return {.batches = collector.take(),
          .names = {.count = generator.vertex_count()},
          .report = {.format = "generator"},
          .undirected = is_grid,
          .has_weights = true};
}

}  // namespace ksweep::graph
