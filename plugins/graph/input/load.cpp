#include "ksweep/graph/load.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "build.hpp"
#include "cache.hpp"
#include "generate.hpp"
#include "mapped_file.hpp"
#include "read.hpp"
#include "support/text.hpp"

namespace ksweep::graph {
namespace {

LoadedGraph load_file(const std::string& path, const LoadOptions& options) {
  std::optional<MappedFile> file(std::in_place, path);
  const CacheEntry entry(file->bytes(), path, options);
  if (auto cached = entry.load()) return std::move(*cached);
  RawGraph raw = read_graph(file->bytes(), path, options);
  file.reset();
  LoadedGraph loaded = finish(std::move(raw), options);
  entry.store(loaded);
  return loaded;
}

}  // namespace

std::string LoadReport::summary() const {
  std::string text;
  if (self_loops > 0) text = "dropped " + plural(self_loops, "self loop");
  if (repeated_edges > 0) {
    text += (text.empty() ? "dropped " : " and ") + plural(repeated_edges, "repeated edge");
  }
  for (const std::string& note : notes) text += (text.empty() ? "" : "; ") + note;
  return text;
}

LoadedGraph load_graph(const std::string& spec, const LoadOptions& options) {
  try {
    const auto generator = parse_generator(spec);
    return generator ? finish(generate(*generator, options), options) : load_file(spec, options);
  } catch (const NotEnoughMemory& error) {
    throw NotEnoughMemory(fmt::format("{}: {}", spec, error.what()));
  } catch (const std::bad_alloc&) {
    throw NotEnoughMemory(spec + ": out of memory; use a smaller graph or raise the memory limit");
  }
}

void check_spec(const std::string& spec, const LoadOptions& options) {
  if (parse_generator(spec)) return;
  std::error_code no_status;
  if (std::filesystem::is_fifo(spec, no_status)) {
    throw InputError(spec + ": a pipe can be read only once; save the graph in a file");
  }
  check_graph(MappedFile(spec).bytes(), spec, options);
}

}  // namespace ksweep::graph
