// Any bytes, under any name, must give an InputError or a graph that keeps the rules.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <string>

#include "build.hpp"
#include "read.hpp"

namespace ksweep::graph {

// In place of the library's: the sanitizer guards these blocks, and large graphs end early.
void require_memory(double bytes) {
  if (bytes > 1 << 22) throw NotEnoughMemory("too large to fuzz");
}
void* allocate_block(size_t bytes) {
  require_memory(static_cast<double>(bytes));
  return ::operator new(bytes);
}
void free_block(void* block, size_t /*bytes*/) noexcept { ::operator delete(block); }

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

void check_rules(const LoadedGraph& loaded, const LoadOptions& options) {
  const Graph& graph = loaded.graph;
  require(graph.vertex_count() > 0 && graph.vertex_count() == loaded.names.count);
  require(graph.weight_array().size() == (options.weighted ? graph.neighbour_array().size() : 0));
  for (const Weight weight : graph.weight_array()) require(std::isfinite(weight) && weight >= 0);
  for (Vertex v = 0; v < graph.vertex_count(); ++v) {
    const auto list = graph.neighbours(v);
    require(std::ranges::adjacent_find(list, std::greater_equal<>()) == list.end());
    for (const Vertex w : list) {
      require(w != v && w < graph.vertex_count());
      require(graph.is_directed() || std::ranges::binary_search(graph.neighbours(w), v));
    }
    if (!list.empty()) require(loaded.names.find(loaded.names.name(v)) == v);
  }
}

void try_reading(std::string_view bytes, const char* name, const LoadOptions& options) {
  try {
    RawGraph raw = read_graph(bytes, name, options);
    require_memory(64.0 * raw.names.count);
    check_rules(finish(std::move(raw), options), options);
  } catch (const InputError& error) {
    require(std::string_view(error.what()).starts_with(name));
  } catch (const NotEnoughMemory&) {
    return;
  }
}

}  // namespace
}  // namespace ksweep::graph

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // Taking the options from the length leaves every graph file a valid seed.
  const ksweep::graph::LoadOptions options{.directed = size % 2 == 1, .weighted = size % 4 >= 2};
  for (const char* name : {"g.txt", "g.mtx", "g.gr", "g.graph", "g.sg"}) {
    ksweep::graph::try_reading(bytes, name, options);
  }
  return 0;
}
