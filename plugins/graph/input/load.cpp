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

std::optional<Generator> generator_of(const std::string& spec, const LoadOptions& options) {
  auto generator = parse_generator(spec);
  if (generator && !options.columns.empty())
    throw InputError(spec + ": a generator has no columns; leave columns out, or empty");
  return generator;
}

}  // namespace

std::vector<std::string> LoadReport::remarks() const {
  TextList dropped;
  if (self_loops > 0) dropped.push_back(plural(self_loops, "self loop"));
  if (repeated_edges > 0) dropped.push_back(plural(repeated_edges, "repeated edge"));
  TextList all = notes;
  if (!dropped.empty()) all.insert(all.begin(), "dropped " + join(dropped, " and "));
  return all;
}

std::string LoadReport::summary() const { return join(remarks(), "; "); }

LoadedGraph load_graph(const std::string& spec, const LoadOptions& options) {
  try {
    const auto generator = generator_of(spec, options);
    return generator ? finish(generate(*generator, options), options) : load_file(spec, options);
  } catch (const NotEnoughMemory& error) {
    throw NotEnoughMemory(fmt::format("{}: {}", spec, error.what()));
  } catch (const std::bad_alloc&) {
    throw NotEnoughMemory(spec + ": out of memory; use a smaller graph or raise the memory limit");
  }
}

void check_spec(const std::string& spec, const LoadOptions& options) {
  if (generator_of(spec, options)) return;
  std::error_code no_status;
  if (std::filesystem::is_fifo(spec, no_status)) {
    throw InputError(spec + ": a pipe can be read only once; save the graph in a file");
  }
  check_graph(MappedFile(spec).bytes(), spec, options);
}

}  // namespace ksweep::graph
