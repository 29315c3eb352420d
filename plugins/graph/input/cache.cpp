#include "cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include "support/environment.hpp"

#include "readers/readers.hpp"
#include "readers/text.hpp"
#include "support/disk_cache.hpp"

namespace ksweep::graph {
namespace {

// Raise this when the entries' layout, or the meaning of any input, changes.
constexpr int cache_version = 6;
constexpr size_t smallest_cached_file = size_t{4} << 20;
constexpr uint64_t default_megabytes = 4096;
constexpr const char* entry_extension = ".ksweep-graph";
constexpr size_t block_bytes = size_t{2} << 20;

enum Part { scalars, offsets, neighbours, weights, numbers, words, report_lines, part_count };
using Parts = DiskCache::Parts;

struct Scalars {
  uint64_t directed, first_name, two_sided, self_loops, repeated_edges;
};

DiskCache graph_cache() {
  return DiskCache(
      "graphs", "KSWEEP_GRAPH_CACHE",
      [](size_t count, const std::function<void(size_t)>& task) { parallel_for(count, task); });
}

template <class T>
Array<T> copy_of(std::string_view bytes) {
  Array<T> values(bytes.size() / sizeof(T));
  const auto copy = [&](size_t begin, size_t end) {
    std::memcpy(&values[begin], bytes.data() + begin * sizeof(T), (end - begin) * sizeof(T));
  };
  parallel_ranges(values.size(), copy, block_bytes / sizeof(T));
  return values;
}

std::string joined_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) (text += line) += '\n';
  return text;
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> result;
  Lines lines(text);
  for (std::string_view line; lines.next(line);) result.emplace_back(line);
  return result;
}

LoadedGraph unpack(const Parts& parts) {
  const Scalars head = copy_of<Scalars>(parts[scalars]).at(0);
  Graph graph(copy_of<EdgeIndex>(parts[offsets]), copy_of<Vertex>(parts[neighbours]),
              copy_of<Weight>(parts[weights]), head.directed != 0);
  VertexNames names{graph.vertex_count(), head.first_name, copy_of<uint64_t>(parts[numbers]),
                    split_lines(parts[words]), head.two_sided != 0};
  const std::vector<std::string> lines = split_lines(parts[report_lines]);
  LoadReport report{
      lines.at(0), head.self_loops, head.repeated_edges, {lines.begin() + 1, lines.end()}, true};
  return {std::move(graph), std::move(names), std::move(report)};
}

// Returns why it could not be stored, or else nothing.
std::optional<std::string> store_graph(const std::string& key, const LoadedGraph& loaded) {
  constexpr const char* limit_variable = "KSWEEP_GRAPH_CACHE_MB";
  const std::string limit = setting(limit_variable);
  const auto megabytes = limit.empty() ? default_megabytes : to_integer(limit);
  if (!megabytes) return fmt::format("{} is not a whole number of megabytes", limit_variable);

  const auto& [graph, names, report] = loaded;
  const Scalars head{graph.is_directed(), names.first, names.two_sided, report.self_loops,
                     report.repeated_edges};
  const std::string word_text = joined_lines(names.words);
  const std::string report_text = report.format + '\n' + joined_lines(report.notes);
  const Parts parts = {bytes_of(std::span(&head, 1)),
                       bytes_of(graph.offset_array()),
                       bytes_of(graph.neighbour_array()),
                       bytes_of(graph.weight_array()),
                       bytes_of(std::span(names.numbers)),
                       word_text,
                       report_text};
  return graph_cache().store(
      key, parts, DiskCache::Limit{std::min(*megabytes, UINT64_MAX >> 20) << 20, limit_variable});
}

}  // namespace

CacheEntry::CacheEntry(std::string_view stored, const std::string& path,
                       const LoadOptions& options) {
  const DiskCache cache = graph_cache();
  if (!cache.is_on() || stored.size() < smallest_cached_file || starts_as_serialized(stored))
    return;
  const std::string label =
      fmt::format("{} {} {} {} {} {}", cache_version, format_extension(path), options.directed,
                  options.weighted, options.follows_arcs, options.columns);
  key_ = cache.key_of(label, {stored}) + entry_extension;
}

std::optional<LoadedGraph> CacheEntry::load() const {
  if (key_.empty()) return std::nullopt;
  const DiskCache cache = graph_cache();
  const auto entry = cache.load(key_, part_count);
  if (!entry) return std::nullopt;
  cache.mark_used(key_);
  return unpack(entry->parts);
}

void CacheEntry::store(LoadedGraph& loaded) const {
  if (key_.empty()) return;
  if (const auto obstacle = store_graph(key_, loaded))
    loaded.report.notes.push_back("not cached: " + *obstacle);
}

}  // namespace ksweep::graph
