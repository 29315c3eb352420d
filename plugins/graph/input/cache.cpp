// An entry is a table of its parts' lengths, the parts, and a checksum of them and of its own name.
#include "cache.hpp"

#include <fmt/core.h>
// Inlined, it uses the compiler's vector unit, and plugins need no further shared library.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ksweep/sdk/environment.hpp>
#include <tuple>

#include "atomic_file.hpp"
#include "mapped_file.hpp"
#include "readers/readers.hpp"
#include "readers/text.hpp"

namespace ksweep::graph {
namespace {

namespace fs = std::filesystem;

// Raise this when the entries' layout, or the meaning of any input, changes.
constexpr int cache_version = 3;
constexpr size_t smallest_cached_file = size_t{4} << 20;
constexpr uint64_t default_megabytes = 4096;
constexpr const char* entry_extension = ".ksweep-graph";
constexpr size_t block_bytes = size_t{2} << 20;

enum Part { scalars, offsets, neighbours, weights, numbers, words, report_lines, part_count };
using Parts = std::array<std::string_view, part_count>;
using Lengths = std::array<uint64_t, part_count>;

struct Scalars {
  uint64_t directed, first_name, two_sided, self_loops, repeated_edges;
};

uint64_t size_limit() {
  const std::string text = setting("KSWEEP_GRAPH_CACHE_MB");
  const auto megabytes = text.empty() ? default_megabytes : to_integer(text);
  if (!megabytes) throw InputError("KSWEEP_GRAPH_CACHE_MB is not a whole number of megabytes");
  return std::min(*megabytes, UINT64_MAX >> 20) << 20;
}

// A hash of block hashes, so that all cores can work on it.
XXH128_hash_t hash_of(std::span<const std::string_view> parts, const std::string& label) {
  std::vector<std::string_view> blocks = {label};
  for (const std::string_view part : parts) {
    for (size_t i = 0; i <= part.size(); i += block_bytes)
      blocks.push_back(part.substr(i, block_bytes));
  }
  std::vector<XXH128_hash_t> hashes(blocks.size());
  parallel_for(blocks.size(),
               [&](size_t i) { hashes[i] = XXH3_128bits(blocks[i].data(), blocks[i].size()); });
  return XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
}

template <class T>
std::string_view bytes_of_one(const T& value) {
  return bytes_of(std::span(&value, 1));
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

std::optional<Parts> intact_parts(std::string_view bytes, const std::string& name) {
  Lengths lengths;
  if (bytes.size() < sizeof lengths) return std::nullopt;
  std::memcpy(lengths.data(), bytes.data(), sizeof lengths);
  bytes.remove_prefix(sizeof lengths);
  Parts parts;
  for (size_t i = 0; i < part_count; ++i) {
    if (lengths[i] > bytes.size()) return std::nullopt;
    parts[i] = bytes.substr(0, lengths[i]);
    bytes.remove_prefix(lengths[i]);
  }
  if (bytes != bytes_of_one(hash_of(parts, name))) return std::nullopt;
  return parts;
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

// Removes the entries longest unused until the rest take at most `bytes`. Touches no other file.
void shrink_to(const fs::path& folder, uint64_t bytes) {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  std::error_code gone;  // another process may be removing them too
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    const fs::path extension = file.path().extension();
    if (extension != entry_extension && extension != AtomicFile::draft_extension) continue;
    const uint64_t size = file.file_size(gone);
    if (!gone) entries.emplace_back(file.last_write_time(gone), size, file.path());
  }
  std::ranges::sort(entries, std::greater());
  uint64_t total = 0;
  for (const auto& [time, size, path] : entries) {
    total += size;
    if (total > bytes) fs::remove(path, gone);
  }
}

void write_entry(const fs::path& path, const LoadedGraph& loaded) {
  const auto& [graph, names, report] = loaded;
  const Scalars head{graph.is_directed(), names.first, names.two_sided, report.self_loops,
                     report.repeated_edges};
  const std::string word_text = joined_lines(names.words);
  const std::string report_text = report.format + '\n' + joined_lines(report.notes);
  const Parts parts = {bytes_of_one(head),
                       bytes_of(graph.offset_array()),
                       bytes_of(graph.neighbour_array()),
                       bytes_of(graph.weight_array()),
                       bytes_of(std::span(names.numbers)),
                       word_text,
                       report_text};
  Lengths lengths;
  uint64_t size = sizeof lengths + sizeof(XXH128_hash_t);
  for (size_t i = 0; i < part_count; ++i) size += lengths[i] = parts[i].size();
  const uint64_t limit = size_limit();
  if (size > limit) throw InputError("it is larger than KSWEEP_GRAPH_CACHE_MB allows");

  fs::create_directories(path.parent_path());
  shrink_to(path.parent_path(), limit - size);
  if (size > fs::space(path.parent_path()).available / 2)
    throw InputError("the disk is nearly full");
  AtomicFile file(path);
  file.write(bytes_of_one(lengths));
  for (const std::string_view part : parts) file.write(part);
  file.write(bytes_of_one(hash_of(parts, path.filename())));
  file.commit();
  shrink_to(path.parent_path(), limit);  // others may have stored theirs meanwhile
}

}  // namespace

CacheEntry::CacheEntry(std::string_view stored, const std::string& path,
                       const LoadOptions& options) {
  const fs::path folder = cache_folder("graphs", "KSWEEP_GRAPH_CACHE");
  if (folder.empty() || stored.size() < smallest_cached_file || starts_as_serialized(stored))
    return;
  const XXH128_hash_t key =
      hash_of({&stored, 1}, fmt::format("{} {} {} {}", cache_version, format_extension(path),
                                        options.directed, options.weighted));
  path_ = folder / fmt::format("{:016x}{:016x}{}", key.high64, key.low64, entry_extension);
}

std::optional<LoadedGraph> CacheEntry::load() const {
  std::error_code ignored;
  if (!fs::is_regular_file(path_, ignored)) return std::nullopt;
  try {
    const MappedFile file(path_);
    const auto parts = intact_parts(file.bytes(), path_.filename());
    if (!parts) return std::nullopt;
    fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored);
    return unpack(*parts);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CacheEntry::store(LoadedGraph& loaded) const {
  if (path_.empty()) return;
  try {
    write_entry(path_, loaded);
  } catch (const std::runtime_error& error) {
    loaded.report.notes.push_back(fmt::format("not cached: {}", error.what()));
  }
}

}  // namespace ksweep::graph
